@echo off
rem Starts Cocotaki on Windows, with or without a Python. It makes sure of one, and start.py does the rest.
rem curl, certutil and tar come with Windows. A path may hold brackets, so there are jumps here and no blocks.
setlocal DisableDelayedExpansion
set "HERE=%~dp0"
set "TOOLS=%HERE%.tools"
set "PYTHON=%HERE%.venv\Scripts\python.exe"
set "SYSTEM=%SystemRoot%\System32"

set "FAULT=Unpack the whole download first: right-click it, and choose Extract All."
if not exist "%HERE%start.py" goto fail
"%PYTHON%" -c "pass" >nul 2>&1
if %ERRORLEVEL% equ 0 goto run

rem Now and not after the downloads, when a second double-click may have made a good one.
if exist "%HERE%.venv" rmdir /s /q "%HERE%.venv"
for /f "usebackq tokens=1-3" %%a in ("%HERE%launcher\uv.lock") do if "%%a"=="Windows" set "DIGEST=%%b"
for /f "usebackq tokens=1-3" %%a in ("%HERE%launcher\uv.lock") do if "%%a"=="Windows" set "ADDRESS=%%c"
set "UV=%TOOLS%\uv-%DIGEST:~0,8%"
if exist "%UV%\uv.exe" goto python

echo Fetching uv, which sets Cocotaki up. >&2
set "DRAFT=%TOOLS%\uv-draft-%RANDOM%"
set "FAULT=Cocotaki cannot write in its folder. Move the folder into your own user folder."
mkdir "%DRAFT%"
if not exist "%DRAFT%" goto fail
rem From inside it, since curl and tar stumble over letters that are not in the system's code page.
pushd "%DRAFT%"
set "FAULT=uv could not be downloaded. Is this computer online?"
"%SYSTEM%\curl.exe" --fail --silent --show-error --location --retry 3 --output uv.whl "%ADDRESS%"
if %ERRORLEVEL% neq 0 goto fail
set "FAULT=The download of uv is not what it should be. Try again later."
"%SYSTEM%\certutil.exe" -hashfile uv.whl SHA256 >digest.txt
"%SYSTEM%\find.exe" "%DIGEST%" digest.txt >nul
if %ERRORLEVEL% neq 0 goto fail
set "FAULT=uv could not be unpacked. Is there room on the disk?"
"%SYSTEM%\tar.exe" -xf uv.whl --strip-components 2 "*/scripts/uv.exe"
if %ERRORLEVEL% neq 0 goto fail
popd
mkdir "%UV%" 2>nul
move "%DRAFT%\uv.exe" "%UV%" >nul
rmdir /s /q "%DRAFT%"
if not exist "%UV%\uv.exe" goto fail

:python
echo Looking for a Python, and fetching one if there is none. >&2
set "UV_PYTHON_INSTALL_DIR=%TOOLS%\python"
if not defined UV_CACHE_DIR set "UV_CACHE_DIR=%TOOLS%\cache"
set "UV_SYSTEM_CERTS=1"
set "WANTED=cpython->=3.11,<3.14-windows-x86_64-none"
set "FAULT=Python could not be fetched; the lines above say why. Is this computer online?"
"%UV%\uv.exe" venv --quiet --allow-existing --no-project --python "%WANTED%" "%HERE%.venv" 2>nul
if %ERRORLEVEL% equ 0 goto run
rem A broken Python on the path stops the search, and the second try leaves the path out.
"%UV%\uv.exe" venv --quiet --allow-existing --no-project --python "%WANTED%" --managed-python "%HERE%.venv"
if %ERRORLEVEL% neq 0 goto fail

:run
"%PYTHON%" "%HERE%start.py" %*
set "STATUS=%ERRORLEVEL%"
if not "%STATUS%"=="0" if "%~1"=="" pause
exit /b %STATUS%

:fail
echo %FAULT% >&2
if "%~1"=="" pause
exit /b 1
