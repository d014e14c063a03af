name: almanac
description: Puts almanac on the PATH, from this ref's release or else from its source, and runs it if asked.

inputs:
  args:
    description: >-
      Arguments to run almanac with, quoted as in a shell, though nothing is expanded. With none, it is only installed.
    default: ""
  token:
    description: >-
      The GitHub token for that command. A harvest needs the permissions actions: read, checks: read and
      pull-requests: read. With --org, it must see the organisation's repositories, which the job's own does not.
    default: ${{ github.token }}
  prebuilt:
    description: With false, almanac is built from this ref's source even if there is a release.
    default: "true"
  server-url:
    description: The GitHub server that has this action's repository, if that is not the one on which the workflow runs.
    default: ""
  go-mirror:
    description: Where to download Go, if almanac must be built and the runner has no Go that can do it.
    default: https://dl.google.com/go

# The command also gets the step's env, such as AWS_* for a store in S3, or ALMANAC_APP_ID and ALMANAC_APP_KEY.

# The command in args sets these.
outputs:
  site:
    description: "run: which kind of site it wrote, if any. It is live for the one to deploy."
    value: ${{ steps.run.outputs.site }}
  mode:
    description: "ci route: full or scoped."
    value: ${{ steps.run.outputs.mode }}
  reason:
    description: "ci route and ci green: why it decided so."
    value: ${{ steps.run.outputs.reason }}
  groups:
    description: "ci route: the groups that the change touches, as JSON."
    value: ${{ steps.run.outputs.groups }}
  jobs:
    description: "ci route: the jobs to run, as JSON."
    value: ${{ steps.run.outputs.jobs }}
  route:
    description: "ci route: the whole decision, for ci needs."
    value: ${{ steps.run.outputs.route }}
  skip:
    description: "ci green: true if this merge has passed already."
    value: ${{ steps.run.outputs.skip }}
  marker:
    description: "ci green: the name of the artifact that records what this run tests."
    value: ${{ steps.run.outputs.marker }}
  matched-run-id:
    description: "ci green: the id of the run that stands in."
    value: ${{ steps.run.outputs.matched-run-id }}
  matched-run-attempt:
    description: "ci green: that run's attempt."
    value: ${{ steps.run.outputs.matched-run-attempt }}
  matched-run-url:
    description: "ci green: that run's address."
    value: ${{ steps.run.outputs.matched-run-url }}
  run-id:
    description: "ci follow: the id of the run that has the reports."
    value: ${{ steps.run.outputs.run-id }}
  run-attempt:
    description: "ci follow: that run's attempt."
    value: ${{ steps.run.outputs.run-attempt }}
  run-url:
    description: "ci follow: that run's address."
    value: ${{ steps.run.outputs.run-url }}
  followed:
    description: "ci follow: true if that is another run than the one given."
    value: ${{ steps.run.outputs.followed }}
  count:
    description: "ci shard: the number of items in the shard."
    value: ${{ steps.run.outputs.count }}
  empty:
    description: "ci shard: true if it has none."
    value: ${{ steps.run.outputs.empty }}
  colour:
    description: "ci tests and ci verdict: the result, as a colour."
    value: ${{ steps.run.outputs.colour }}
  flaky:
    description: "ci tests: how many tests passed only on a retry."
    value: ${{ steps.run.outputs.flaky }}
  failed:
    description: "ci tests: how many failures there are."
    value: ${{ steps.run.outputs.failed }}
  blocking:
    description: "ci tests: how many retried passes fail the job."
    value: ${{ steps.run.outputs.blocking }}
  quarantined:
    description: "ci tests: how many failures are in quarantine."
    value: ${{ steps.run.outputs.quarantined }}
  blockers:
    description: "ci needs: what blocks the merge."
    value: ${{ steps.run.outputs.blockers }}
  verdict:
    description: "ci verdict: the verdict on the head."
    value: ${{ steps.run.outputs.verdict }}
  head:
    description: "ci verdict: the commit that was judged."
    value: ${{ steps.run.outputs.head }}
  posted:
    description: "ci verdict: true if it posted the verdict."
    value: ${{ steps.run.outputs.posted }}
  band:
    description: "ci headroom: the cluster's band."
    value: ${{ steps.run.outputs.band }}
  gates:
    description: "ci headroom: true if that fails the job."
    value: ${{ steps.run.outputs.gates }}

runs:
  using: composite
  steps:
    - name: Install almanac
      id: install
      shell: bash
      env:
        ALMANAC_REPOSITORY: ${{ github.action_repository }}
        ALMANAC_REF: ${{ github.action_ref }}
        ALMANAC_SERVER: ${{ inputs.server-url || github.server_url }}
        ALMANAC_PREBUILT: ${{ inputs.prebuilt }}
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
    - name: Restore an earlier build
      id: restore
      if: steps.install.outputs.build-key != ''
      uses: actions/cache/restore@v6
      with:
        key: ${{ steps.install.outputs.build-key }}
        path: ${{ steps.install.outputs.folder }}
    - name: Build almanac
      id: build
      if: steps.install.outputs.build-key != '' && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      env:
        ALMANAC_FOLDER: ${{ steps.install.outputs.folder }}
        ALMANAC_VERSION: ${{ steps.install.outputs.version }}
        ALMANAC_GO_MIRROR: ${{ inputs.go-mirror }}
      run: bash "$GITHUB_ACTION_PATH/action/build.sh"
    - name: Save the build
      if: steps.build.outcome == 'success'
      uses: actions/cache/save@v6
      with:
        key: ${{ steps.install.outputs.build-key }}
        path: ${{ steps.install.outputs.folder }}
    - name: Run almanac
      id: run
      if: inputs.args != ''
      shell: bash
      env:
        ALMANAC_ARGS: ${{ inputs.args }}
        GH_TOKEN: ${{ inputs.token }}
      run: bash "$GITHUB_ACTION_PATH/action/run.sh"
