#!/bin/sh
# deb.sh ROOT VERSION: packs a tree that `make install` filled, into the working folder.
set -eu

root=$1
version=$2
architecture=$(dpkg --print-architecture)

# dpkg-shlibdeps works only where it finds a debian/control.
mkdir -p "$root/debian" "$root/DEBIAN"
: >"$root/debian/control"
libraries=$(cd "$root" && dpkg-shlibdeps -O usr/bin/tenon 2>/dev/null)
rm -r "$root/debian"

mv "$root/usr/share/doc/tenon/LICENSE" "$root/usr/share/doc/tenon/copyright"
gzip -9n "$root"/usr/share/man/man?/*
cat >"$root/DEBIAN/control" <<END
Package: tenon
Version: $version
Architecture: $architecture
Maintainer: ${DEBEMAIL:-The tenon developers}
Section: devel
Priority: optional
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${libraries#shlibs:Depends=}, bubblewrap
Recommends: python3, python3-venv
Description: terminal workbench that tests numerical Python code
 tenon writes pytest suites for a Python module, with or without a language
 model, and finds wrong results in numerical libraries by comparing them with
 each other and with exact arithmetic.
END
chmod -R u=rwX,go=rX "$root"
dpkg-deb --root-owner-group --build "$root" "tenon_${version}_$architecture.deb"
