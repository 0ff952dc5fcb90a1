# Sourced by the other scripts. Gets uv and, on Debian and Ubuntu, missing system libraries.
# shellcheck shell=bash
set -euo pipefail
project=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Installs those of the named packages that are missing.
apt_install() {
    command -v apt-get >/dev/null || return 0
    local missing=() package root=()
    for package; do
        # Newer releases renamed some libraries when time became 64 bits wide.
        [[ $(dpkg-query -Wf '${db:Status-Abbrev}' "$package" "${package}t64" 2>/dev/null) == *ii* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing with apt: ${missing[*]}" >&2
    ((EUID == 0)) || root=(sudo)
    "${root[@]}" apt-get update -qq
    for index in "${!missing[@]}"; do
        if apt-cache show "${missing[index]}t64" >/dev/null 2>&1; then missing[index]+=t64; fi
    done
    "${root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Qt, its X11 plug-in, fonts, and the sound and MIDI client libraries.
apt_install libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon0 \
    libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0 \
    fonts-dejavu-core fonts-liberation libasound2 libpulse0

own_uv=${XDG_CACHE_HOME:-$HOME/.cache}/melodyeditor/uv
PATH=$PATH:$own_uv/bin
if ! uv --version >/dev/null 2>&1; then
    python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv ca-certificates
    echo "Installing uv with pip into $own_uv" >&2
    python3 -m venv --clear "$own_uv"
    "$own_uv/bin/pip" install --quiet uv
    PATH=$own_uv/bin:$PATH
fi
