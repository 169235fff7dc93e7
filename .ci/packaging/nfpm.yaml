# The .deb and the .rpm. The script `package` fills in each @NAME@, and runs nfpm in a copy of the Linux archive's folder.
name: gselab
version: "@VERSION@"
version_schema: none
release: "1"
arch: "@ARCH@"
section: net
priority: optional
maintainer: The gselab project
license: Apache-2.0
description: |-
  Testbed for Global Scheduling Ethernet and RoCE on AI fabrics
  gselab builds a multi-tier fabric, offers it traffic and faults, and reports
  how each scheme fared. It runs in virtual time, which needs nothing else, or
  as containers that exchange real RoCEv2 frames, which need Docker and root.

contents:
  # The programs look for each other beside themselves, and a name such as switchd is too common for the PATH.
  - {src: bin, dst: /usr/libexec/gselab, type: tree}
  - {src: ../libexec/gselab/gselab, dst: /usr/bin/gselab, type: symlink, file_info: {mode: 0777}}
  - {src: manual, dst: /usr/share/doc/gselab, type: tree}
  - {dst: /usr/share/gselab, type: dir}
  - {src: schema, dst: /usr/share/gselab/schema, type: tree}
  - {src: completions/gselab.bash, dst: /usr/share/bash-completion/completions/gselab}
  - {src: completions/gselab.fish, dst: /usr/share/fish/vendor_completions.d/gselab.fish}
  - {src: completions/_gselab, dst: /usr/share/zsh/vendor-completions/_gselab, packager: deb}
  - {src: completions/_gselab, dst: /usr/share/zsh/site-functions/_gselab, packager: rpm}
  # A system that leaves out documentation still installs these.
  - {src: copyright, dst: /usr/share/doc/gselab/copyright, packager: deb}
  - {dst: /usr/share/licenses/gselab, type: dir, packager: rpm}
  - {src: copyright, dst: /usr/share/licenses/gselab/copyright, type: license, packager: rpm}

# Only suggested, since apt and dnf install what is recommended, and Docker and Prometheus start services.
overrides:
  deb:
    suggests: [docker.io | docker-ce, prometheus, qemu-system-x86, busybox-static, ibverbs-utils, ibverbs-providers, perftest, rdmacm-utils]
  rpm:
    suggests: [moby-engine, prometheus, qemu-system-x86, busybox, libibverbs-utils, libibverbs, perftest, librdmacm-utils]

deb:
  compression: gzip:@GZIP_LEVEL@
rpm:
  compression: gzip:@GZIP_LEVEL@
  # By default this is the builder's own name, which would change the bytes.
  buildhost: localhost
