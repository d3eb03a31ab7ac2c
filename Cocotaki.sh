#!/bin/sh
# Starts Cocotaki on Linux or macOS, with or without a Python. It makes sure of one, and start.py does the rest.
here=$(CDPATH= cd -- "$(dirname -- "$0")" && pwd)
tools=$here/.tools
python=$here/.venv/bin/python

fail() {
    echo "$1" >&2
    [ -t 0 ] && echo "Press Enter to close." >&2 && read -r _
    exit 1
}

# A file manager may start it with no window, in which nobody would see a question or a failure.
if [ $# = 0 ] && [ ! -t 2 ] && [ -z "$COCOTAKI_IN_WINDOW" ] && [ -n "$DISPLAY$WAYLAND_DISPLAY" ]; then
    export COCOTAKI_IN_WINDOW=1
    for terminal in "x-terminal-emulator -e" "gnome-terminal --" "ptyxis --" "konsole -e" "xterm -e"; do
        command -v "${terminal% *}" >/dev/null && exec $terminal sh "$here/Cocotaki.sh"
    done
fi

fetch_uv() {
    echo "Fetching uv, which sets Cocotaki up." >&2
    wheel=$tools/uv-$$.whl
    mkdir -p "${uv%/*}" || fail "Cocotaki cannot write in its folder. Move the folder into your home folder."
    curl --fail --silent --show-error --location --retry 3 --output "$wheel" "$address" 2>/dev/null ||
        wget --quiet --tries=3 --output-document="$wheel" "$address" 2>/dev/null ||
        { rm -f "$wheel"; fail "uv could not be downloaded with curl or wget. Is this computer online?"; }
    found=$(sha256sum <"$wheel" 2>/dev/null || shasum -a 256 <"$wheel")
    [ "${found%% *}" = "$digest" ] || { rm "$wheel"; fail "The download of uv is not what it should be. Try again later."; }
    unzip -q -o -j "$wheel" '*/scripts/uv' -d "$wheel.d" && chmod +x "$wheel.d/uv" && mv "$wheel.d/uv" "$uv"
    rm -rf "$wheel" "$wheel.d"
    [ -x "$uv" ] || fail "uv could not be unpacked. Is unzip installed, and is there room on the disk?"
}

make_environment() {
    "$uv" venv --quiet --allow-existing --no-project --python "cpython>=3.11,<3.14" "$@" "$here/.venv"
}

[ -f "$here/start.py" ] || fail "Unpack the whole download first, and start Cocotaki in the unpacked folder."
if ! "$python" -c "" 2>/dev/null; then
    rm -rf "$here/.venv" # now and not after the downloads, when a second double-click may have made a good one
    while read -r computer digest address; do
        [ "$computer" = "$(uname -s)-$(uname -m)" ] && break
    done <"$here/launcher/uv.lock"
    [ -n "$address" ] || fail "Cocotaki needs a 64-bit Windows, macOS or Linux, on an Intel, AMD or ARM processor."
    uv=$tools/uv-$(printf %.8s "$digest")/uv
    [ -x "$uv" ] || fetch_uv
    export UV_PYTHON_INSTALL_DIR="$tools/python" UV_CACHE_DIR="${UV_CACHE_DIR:-$tools/cache}" UV_SYSTEM_CERTS=1
    echo "Looking for a Python, and fetching one if there is none." >&2
    if [ "$(uname -s)" = Darwin ] && ! xcode-select -p >/dev/null 2>&1; then
        echo "If your Mac offers its developer tools, press Cancel. Cocotaki does not need them." >&2
    fi
    # A broken Python on the path stops the search, and the second try leaves the path out.
    make_environment 2>/dev/null || make_environment --managed-python ||
        fail "Python could not be fetched; the lines above say why. Is this computer online?"
fi
[ -t 0 ] && [ $# = 0 ] || exec "$python" "$here/start.py" "$@"
"$python" "$here/start.py" || fail "Cocotaki has stopped."
