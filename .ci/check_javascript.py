"""Lints the pages' scripts and checks their JSDoc types, but for the old ones in javascript/exempt.txt.

It needs Node.js, and installs its tools at their locked versions into javascript/node_modules.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TOOLS, STATIC = ROOT / ".ci" / "javascript", Path("app/web/static")


def install() -> None:
    lock, installed = TOOLS / "package-lock.json", TOOLS / "node_modules" / "installed-lock.json"
    if installed.exists() and installed.read_bytes() == lock.read_bytes():
        return
    if not (npm := shutil.which("npm")):
        sys.exit("Checking the JavaScript needs Node.js with npm.")
    if subprocess.call([npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=TOOLS):
        sys.exit("The tools that check the JavaScript could not be installed; the lines above say why.")
    shutil.copy(lock, installed)


def exempt_scripts() -> set[Path]:
    lines = (TOOLS / "exempt.txt").read_text("utf-8").splitlines()
    scripts = {STATIC / line for line in lines if line and not line.startswith("#")}
    # Or a new file of that name would go unchecked.
    if gone := sorted(script.name for script in scripts if not (ROOT / script).exists()):
        sys.exit(f"These are gone, so take them off .ci/javascript/exempt.txt: {', '.join(gone)}")
    return scripts


def copy_scripts(folder: Path, exempt: set[Path]) -> None:
    """TypeScript checks whatever is imported, unless that file itself says not to. So the old ones' copies say so."""
    shutil.copytree(ROOT / STATIC, folder / STATIC)
    for script in exempt:
        (folder / script).write_bytes(b"// @ts-nocheck\n" + (ROOT / script).read_bytes())
    for settings in ("biome.json", "tsconfig.json"):
        shutil.copy(TOOLS / settings, folder)


def passes(folder: Path, tool: str, *arguments: str | Path) -> bool:
    program = shutil.which(tool, path=TOOLS / "node_modules" / ".bin") or tool
    return subprocess.call([program, *arguments], cwd=folder) == 0


def main() -> int:
    install()
    exempt = exempt_scripts()
    checked = sorted({path.relative_to(ROOT) for path in (ROOT / STATIC).rglob("*.js")} - exempt)
    with tempfile.TemporaryDirectory() as scratch:
        copy_scripts(folder := Path(scratch), exempt)
        linted = passes(folder, "biome", "lint", "--error-on-warnings", *checked)
        typed = passes(folder, "tsc")
    print(f"JavaScript: lint {'passed' if linted else 'failed'}, types {'passed' if typed else 'failed'}.")
    return 0 if linted and typed else 1


if __name__ == "__main__":
    sys.exit(main())
