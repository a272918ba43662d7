#!/bin/sh
# Installs a folder of wheels, and deletes it. With the libraries' archive in it, Python and the environment are new.
set -eu
python=$1 venv=$2 wheels=$3
umask 022
cd "$wheels"
pip="-m pip"
if [ -e libraries-*.tar ]; then
    tar --extract --no-same-owner --file libraries-*.tar
    rm libraries-*.tar
    # The modes are those of the control machine's umask.
    chmod -R a+rX,go-w python
    mv python "$python"
    "$python/bin/python" -m venv --without-pip "$venv"
    pip=$(echo pip-*.whl)/pip
fi
export PIP_CONFIG_FILE=/dev/null PIP_DISABLE_PIP_VERSION_CHECK=1
"$venv/bin/python" $pip install --quiet --no-index --no-deps --no-compile --force-reinstall ./*.whl
"$venv/bin/python" -m pip check >&2
cd /
rm -r "$wheels"
