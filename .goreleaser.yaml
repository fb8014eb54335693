version: 2
project_name: prunectl

before:
  hooks:
    - go run ./cmd/tools/manpages .generated
    - go run ./cmd/tools/licenses .generated/THIRD-PARTY-LICENSES.txt

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X prunectl/cmd.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - README.md
      - docs/*
      - { src: .generated/THIRD-PARTY-LICENSES.txt, strip_parent: true }
      - { src: .generated/completions/*, dst: completions, strip_parent: true }
      - { src: .generated/man/*, dst: man, strip_parent: true }

nfpms:
  - description: Shows what OpenClaw's context pruning does to a transcript.
    maintainer: prunectl maintainers
    section: utils
    formats: [deb, rpm]
    contents:
      - { src: .generated/THIRD-PARTY-LICENSES.txt, dst: /usr/share/doc/prunectl/copyright, packager: deb }
      - src: .generated/THIRD-PARTY-LICENSES.txt
        dst: /usr/share/licenses/prunectl/THIRD-PARTY-LICENSES.txt
        type: license
        packager: rpm
      - { src: .generated/man/*, dst: /usr/share/man/man1/ }
      - { src: .generated/completions/prunectl.bash, dst: /usr/share/bash-completion/completions/prunectl }
      - { src: .generated/completions/prunectl.fish, dst: /usr/share/fish/vendor_completions.d/prunectl.fish }
      - { src: .generated/completions/_prunectl, dst: /usr/share/zsh/vendor-completions/_prunectl, packager: deb }
      - { src: .generated/completions/_prunectl, dst: /usr/share/zsh/site-functions/_prunectl, packager: rpm }

checksum:
  name_template: checksums.txt

# The changelog is docs/changelog.md, and archives are published by hand.
changelog:
  disable: true
release:
  disable: true
