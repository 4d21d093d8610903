name: Check skills

on: pull_request

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    env:
      # Where skill-guardian's source is, and the commit of it that you trust.
      SOURCE: ${{ vars.SKILL_GUARDIAN_URL }}
      COMMIT: ${{ vars.SKILL_GUARDIAN_COMMIT }}
      BASE: ${{ github.event.pull_request.base.sha }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false

      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/skill-guardian
          key: skill-guardian-${{ runner.os }}-${{ env.COMMIT }}

      - if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$SOURCE" --rev "$COMMIT" skill-guardian

      # The policy comes from the base, so that a pull request cannot loosen its own.
      - run: git worktree add --detach "$RUNNER_TEMP/base" "$BASE"

      - run: >
          skill-guardian check skills
          --rules "$RUNNER_TEMP/base/rules.toml"
          --changed-since "$BASE"
          --format github
