# Builds the archives, the .deb files and checksums.txt into dist/. Nothing is uploaded.
# With GoReleaser 2.11 or later, in a clean clone where .ci/run passes:
#
#   git tag v1.2.3
#   goreleaser release --clean
#
# With --snapshot it needs no tag and no remote. .ci/package builds one for this machine, and tries it.
# After a change of dependencies, `go generate ./internal/release` rewrites THIRD_PARTY_NOTICES. A test fails while that is out of date.
version: 2
project_name: annals

before:
  hooks:
    - >-
      sh -ec 'mkdir -p completions; for shell in bash zsh fish; do
      CGO_ENABLED=0 go run -trimpath ./cmd/annals completion $shell > completions/annals.$shell; done'

builds:
  - &program
    id: annals
    main: ./cmd/annals
    binary: annals
    # .ci/package narrows this line to one machine.
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=true]
    # A snapshot has no tag, so it reports the version that Go stamps from the commit.
    ldflags: ["-s -w{{ if not .IsSnapshot }} -X annals/internal/app.version={{ .Tag }}{{ end }}"]
  - <<: *program
    id: annals-hub
    main: ./cmd/annals-hub
    binary: annals-hub

# The hub is packed apart: a team runs one, and everyone runs annals.
archives:
  - id: annals
    ids: [annals]
    name_template: &name "{{ .Binary }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    format_overrides: &zip [{ goos: windows, formats: [zip] }]
    files: [LICENSE, THIRD_PARTY_NOTICES, README.md, docs/*, completions/*]
  - id: annals-hub
    ids: [annals-hub]
    name_template: *name
    format_overrides: *zip
    files: [LICENSE, THIRD_PARTY_NOTICES, README.md, docs/*]

nfpms:
  - &deb
    id: annals
    ids: [annals]
    package_name: annals
    description: A git repository's memory for coding agents and people
    dependencies: ["git (>= 1:2.31)"]
    formats: [deb]
    file_name_template: "{{ .PackageName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    maintainer: The Annals authors
    license: Apache-2.0
    section: vcs
    priority: optional
    contents:
      - { src: LICENSE, dst: /usr/share/doc/annals/copyright }
      - { src: THIRD_PARTY_NOTICES, dst: /usr/share/doc/annals/THIRD_PARTY_NOTICES }
      - { src: README.md, dst: /usr/share/doc/annals/README.md }
      - { src: docs, dst: /usr/share/doc/annals/docs, type: tree }
      - { src: completions/annals.bash, dst: /usr/share/bash-completion/completions/annals }
      - { src: completions/annals.zsh, dst: /usr/share/zsh/vendor-completions/_annals }
      - { src: completions/annals.fish, dst: /usr/share/fish/vendor_completions.d/annals.fish }
  - <<: *deb
    id: annals-hub
    ids: [annals-hub]
    package_name: annals-hub
    description: Shares Annals events between machines, through PostgreSQL
    dependencies: []
    suggests: [postgresql]
    contents:
      - { src: LICENSE, dst: /usr/share/doc/annals-hub/copyright }
      - { src: THIRD_PARTY_NOTICES, dst: /usr/share/doc/annals-hub/THIRD_PARTY_NOTICES }

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "{{ .Version }}-snapshot"

# Nothing is uploaded, so no forge or token is needed.
release:
  disable: true
changelog:
  disable: true
