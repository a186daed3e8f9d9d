#!/bin/sh
# Installs or upgrades the station from this clone. It keeps the configuration and the runs that are there.
# EXTRAS names pip extras, such as "gpu,vlm". With DESTDIR, only the files are laid out, under that folder.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
root=${DESTDIR:-}

install -D -m 644 "$here/stepwatch.service" "$root/etc/systemd/system/stepwatch.service"
install -D -m 644 "$here/stepwatch.sysusers" "$root/etc/sysusers.d/stepwatch.conf"
install -D -m 755 "$here/stepwatch-station" "$root/usr/local/bin/stepwatch-station"
[ -e "$root/etc/stepwatch/environment" ] || install -D -m 644 "$here/environment" "$root/etc/stepwatch/environment"
[ -z "$root" ] || exit 0

systemd-sysusers /etc/sysusers.d/stepwatch.conf
install -d -m 700 -o stepwatch -g stepwatch /var/lib/stepwatch /var/cache/stepwatch
# The configuration holds camera passwords.
install -d -m 2750 -g stepwatch /etc/stepwatch

umask 022
/usr/bin/python3 -m venv /opt/stepwatch
PATH=$PATH:/usr/local/cuda/bin /opt/stepwatch/bin/python -m pip install --quiet "$here/..${EXTRAS:+[$EXTRAS]}"
if [ ! -e /etc/stepwatch/station.toml ]; then
    /opt/stepwatch/bin/stepwatch init /etc/stepwatch/station.toml > /dev/null
    chmod 640 /etc/stepwatch/station.toml
fi

if [ -d /run/systemd/system ]; then
    systemctl daemon-reload
    systemctl try-restart stepwatch
fi
echo "Name the camera in /etc/stepwatch/station.toml, then: sudo systemctl enable --now stepwatch"
