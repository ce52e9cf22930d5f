# build/package sets the variables.
name: errand
version: ${VERSION}
version_schema: none
arch: ${ARCH}
section: devel
maintainer: The Errand project
description: |-
  Runs coding agents and commands while you are away
  A tray app, command line and MCP server that runs AI coding agents and plain
  commands on a schedule or from a queue, and reports truthfully how they ended.
umask: 0o022
contents:
  - { type: tree, src: build/out/stage/errand/bin, dst: /usr/bin }
  - { type: tree, src: build/out/stage/errand/share, dst: /usr/share }
  - { src: build/packaging/errand.service, dst: /usr/lib/systemd/user/errand.service }
  # Debian's zsh does not read site-functions under /usr.
  - packager: deb
    src: build/out/stage/errand/share/zsh/site-functions/_errand
    dst: /usr/share/zsh/vendor-completions/_errand
  - { packager: deb, src: build/packaging/apparmor/profile, dst: /usr/share/errand/apparmor-profile }
deb:
  triggers:
    interest_noawait: [/etc/apparmor.d/abi] # AppArmor 4 may come later, with the next Ubuntu
recommends: [git, bubblewrap, socat, upower, xdg-utils]
overrides:
  deb:
    depends: ["libc6 (>= ${GLIBC})", libstdc++6, libgtk-3-0t64 | libgtk-3-0, libwebkit2gtk-4.1-0]
    scripts: { postinstall: build/packaging/apparmor/postinst, postremove: build/packaging/apparmor/postrm }
  rpm:
    # By library, since Fedora and openSUSE name the packages differently.
    depends:
      - libc.so.6(GLIBC_${GLIBC})(64bit)
      - libstdc++.so.6()(64bit)
      - libgtk-3.so.0()(64bit)
      - libwebkit2gtk-4.1.so.0()(64bit)
