name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      seed:
        description: The first seed (default, from the run's number)
      duration:
        description: Of each seed's load
        default: 30m

permissions:
  contents: read

concurrency: nightly

jobs:
  shard:
    name: ${{ matrix.job }} ${{ matrix.shard }}/6
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        job: [chaos, matrix]
        shard: [1, 2, 3, 4, 5, 6]
    env:
      SHARD: ${{ matrix.shard }}/6
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - uses: actions/cache@v4
        with:
          path: ~/.cache/brokerproof
          key: programs-${{ matrix.job }}-${{ matrix.shard }}-${{ hashFiles('package-lock.json', 'fixtures/maven/*') }}
      - name: Two seeds on each broker
        if: matrix.job == 'chaos'
        env:
          SEED: ${{ inputs.seed || format('{0}0', github.run_number) }}
          DURATION: ${{ inputs.duration || '30m' }}
        run: npm start -- chaos --broker all --seed "$SEED" --seeds 2 --duration "$DURATION" --shard "$SHARD" --runtime local --out run
      - name: The matrix
        if: matrix.job == 'matrix'
        run: npm start -- run --shard "$SHARD" --runtime local --out run
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: ${{ matrix.job }}-shard-${{ matrix.shard }}
          path: run
          include-hidden-files: true
          retention-days: 3

  long:
    name: long tests
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      # The manifests' test gets its tools from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: ~/.cache/brokerproof
          key: programs-long-${{ hashFiles('package-lock.json', 'fixtures/maven/*') }}
      # Docker runs here, and only the container tests, which choose it themselves, are to use it.
      - run: npm run test:long
        env:
          BROKERPROOF_RUNTIME: local
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: long-runs
          path: brokerproof-runs
          retention-days: 3

  # What a newcomer gets: no flag and no cache, so the servers are the makers' images.
  makers:
    name: makers' images on ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npm start
      - name: It chose containers
        run: jq --exit-status '.runtime == "docker"' brokerproof-runs/[0-9]*/result.json
      - run: npm run test:docker -- --makers
        if: ${{ !cancelled() }}
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: makers-runs-${{ matrix.runner }}
          path: brokerproof-runs
          retention-days: 3

  macos:
    name: tests on ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 240
    strategy:
      fail-fast: false
      matrix:
        include:
          - runner: macos-15-intel
            projects: unit live
          # These runners can't start a virtual machine, so they have no engine.
          - runner: macos-15
            projects: unit
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - name: Start an engine
        if: contains(matrix.projects, 'live')
        run: |
          brew install colima docker
          colima start --cpu 3 --memory 8
      - run: npm test -- --selectProjects ${{ matrix.projects }}
      - name: Verify a consumer
        if: ${{ !cancelled() && contains(matrix.projects, 'live') }}
        run: >
          npm start -- verify --broker redis --schema fixtures/consumers/schema.sql
          --effects "select event_id from payments" -- node fixtures/consumers/redis.js
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: macos-runs-${{ matrix.runner }}
          path: brokerproof-runs
          retention-days: 3

  report:
    name: ${{ matrix.job }} report
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        job: [chaos, matrix]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - uses: actions/download-artifact@v4
        with:
          pattern: ${{ matrix.job }}-shard-*
          path: shards
      - name: Merge the shards and write the step summary
        run: npm start -- report shards/* --out report
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: ${{ matrix.job }}-report
          path: report
          retention-days: 30
