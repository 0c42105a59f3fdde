# Builds and tests the packages for a version tag, and keeps them with the run. It publishes nothing.
name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    container:
      image: node:26-bookworm
      # The tests take the network away from the agents, and need ended processes to be reaped.
      options: --init --privileged --shm-size 1g
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - name: Point the package at this repository
        run: npm pkg set repository.type=git repository.url="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
      - name: Build the .vsix, and test it in VS Code
        run: .ci/run
      - run: npm pack --ignore-scripts
      - uses: actions/upload-artifact@v4
        with:
          name: agent-lookout-${{ github.ref_name }}
          path: |
            *.vsix
            *.tgz
          if-no-files-found: error
