# shellcheck shell=bash
# Installs system packages. Sourced by ./run, ./test, .ci/run and the virtual headset.
set -euo pipefail

# All but the compiler are opened at run time, so a build succeeds without them and the program then cannot start.
PROGRAM_PACKAGES=(
    gcc libc6-dev
    libvulkan1 mesa-vulkan-drivers
    libopenxr-loader1
    libx11-6 libx11-xcb1 libxcb1 libxcursor1 libxi6
    libxkbcommon0 libxkbcommon-x11-0
    libwayland-client0
)

TEST_PACKAGES=(
    "${PROGRAM_PACKAGES[@]}"
    vulkan-validationlayers
    xvfb xauth xdotool
    python3 python3-numpy python3-venv
    espeak-ng pulseaudio pulseaudio-utils # speak to a microphone
    blender # makes the FBX files that the tests read, and reads what they export
    ffmpeg
)

GLTF_VALIDATOR=2.0.0-dev.3.10

has_apt() {
    command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

# install_packages NAME...: names the ones that are missing, then installs them.
# It speaks only on standard error, because standard output belongs to the program that runs next.
install_packages() {
    if ! has_apt; then
        echo "This is not Debian or Ubuntu, so nothing is installed. You need your system's equivalents of: $*" >&2
        return 0
    fi

    local package architecture missing=()
    architecture=$(dpkg --print-architecture)
    for package in "$@"; do
        # The architecture matters: Steam brings 32-bit copies of these libraries, which are of no use here.
        case $(dpkg-query --show --showformat='<${Architecture} ${db:Status-Status}>' "$package" 2>/dev/null) in
            *"<$architecture installed>"* | *"<all installed>"*) ;;
            *) missing+=("$package") ;;
        esac
    done
    if ((${#missing[@]} == 0)); then
        return 0
    fi

    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "Packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
            return 1
        fi
        apt=(sudo "${apt[@]}")
    fi

    echo "Installing system packages: ${missing[*]}" >&2
    # One dead third-party source fails the whole update, though the lists that matter did arrive.
    "${apt[@]}" update </dev/null >&2 || echo "Not every package list could be updated; trying anyway." >&2
    if ! "${apt[@]}" install --yes --no-remove --no-install-recommends "${missing[@]}" </dev/null >&2; then
        echo "Could not install: ${missing[*]}" >&2
        return 1
    fi
}

# Puts the Khronos glTF validator in target/validator.
install_validator() {
    local manifest=target/validator/node_modules/gltf-validator/package.json
    # Debian's npm conflicts with a Node.js from anywhere else, which brings its own.
    command -v npm >/dev/null || install_packages nodejs npm || return
    grep -qsF "\"$GLTF_VALIDATOR\"" "$manifest" ||
        npm install --prefix target/validator --ignore-scripts --no-audit --no-fund "gltf-validator@$GLTF_VALIDATOR" >&2
}

# Puts tools/requirements.txt in target/venv, and makes PYTHON its interpreter.
install_python_packages() {
    python3 -m venv target/venv || return
    target/venv/bin/python -m pip install --quiet --disable-pip-version-check --requirement tools/requirements.txt || return
    export PYTHON=$PWD/target/venv/bin/python
}

# Straight after rustup has run, cargo is installed but not yet on the shell's path.
find_cargo() {
    PATH=$PATH:${CARGO_HOME:-${HOME:-}/.cargo}/bin
    if ! command -v cargo >/dev/null; then
        echo "cargo was not found. Install Rust with rustup, then try again." >&2
        return 1
    fi
}
