# `npm run package`. Each system and processor builds its own, since npm installs only that one's native modules.
appId: org.benchgate.console
artifactName: ${name}-${version}-${os}-${arch}.${ext}
icon: resources/icons/icon.png
publish: null
directories: { output: dist, buildResources: packaging }

files:
  - bin
  - out
  - '!out/main/cache'
  # The agents' reference is made of these.
  - docs/**/*.md
  - resources
  - '!**/*.{map,ts,mts,cts}'
  - '!**/__pycache__'

# There is no archive. The command, the agents' tool server and the guardian load nearly all of the code as plain Node,
# the native modules must be real files, and so must the demo and the template, which are copied as folders.
asar: false
# The native modules are Node-API prebuilds, which every Electron loads.
npmRebuild: false

electronFuses:
  # Those three programs are this executable run as Node, so a bench needs no Node of its own. With the fuse off, the
  # guardian would open a second window and guard nothing. docs/reference/security.md says what it costs.
  runAsNode: true
  # Nothing may be loaded into the process that holds the gate, nor a debugger attached to it.
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  grantFileProtocolExtraPrivileges: false
  # The console keeps no cookie, and the encryption would ask for the keychain.
  enableCookieEncryption: false
  # Both need an archive.
  onlyLoadAppFromAsar: false
  enableEmbeddedAsarIntegrityValidation: false
  resetAdHocDarwinSignature: true

# Neither a portable .exe nor an AppImage: their files go when the window dies, which is when the guardian needs them.
win:
  target: nsis
  extraResources:
    - { from: packaging/windows, to: bin }
    # What benchgate.cmd starts. scripts/package.js puts it there. It stays out of `bin`, which goes on PATH.
    - { from: .cache/package/node.exe, to: node/node.exe }
nsis:
  oneClick: false
  # The station holds the signing key and the ledgers.
  deleteAppDataOnUninstall: false

mac:
  target: dmg
  category: public.app-category.developer-tools
  extraResources: { from: packaging/posix, to: bin }

linux:
  target: [deb, tar.gz]
  # `benchgate` is the command.
  executableName: benchgate-console
  category: Development;Electronics
  synopsis: A console for hardware benches
  maintainer: Benchgate
  extraResources: { from: packaging/posix, to: bin }
deb:
  depends:
    [git, udev, libudev1, libusb-1.0-0, libgtk-3-0, libnotify4, libnss3, libgbm1, libasound2, libatspi2.0-0, xdg-utils]
  recommends: [bubblewrap]
  fpm:
    - packaging/deb/benchgate=/usr/bin/benchgate
    - resources/udev/70-benchgate-instruments.rules=/usr/lib/udev/rules.d/70-benchgate-instruments.rules
