name: kubepatch check
description: Say whether a Kubernetes deploy would fail and what it would change, with no cluster
branding:
  icon: check-circle
  color: blue

inputs:
  paths:
    description: The files and directories to check, one on each line
    required: true
  base-ref:
    description: The commit of the previous revision. For a pull request that is HEAD^, after a checkout with fetch-depth 2
    default: ""
  arguments:
    description: More arguments of `kubepatch check`, one on each line, as in --render=kustomize build {}
    default: ""
  comment:
    description: Whether to keep a comment on the pull request up to date, true or false. It needs the permission to write to pull requests
    default: "false"
  token:
    description: The token that writes the comment
    default: ${{ github.token }}

outputs:
  exit-code:
    description: 0 if the deploy passes, 1 if it would fail, and 2 if it could not be checked
    value: ${{ steps.check.outputs.exit-code }}
  report:
    description: The path of the report, in Markdown
    value: ${{ steps.check.outputs.report }}

# Values reach the scripts only through `env`, so none is ever read as code.
runs:
  using: composite
  steps:
    - name: Install kubepatch
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: |
        folder=$RUNNER_TEMP/kubepatch
        "$GITHUB_ACTION_PATH/scripts/action/install" "$GITHUB_SERVER_URL/${ACTION_REPOSITORY:-$GITHUB_REPOSITORY}" "$folder"
        echo "$folder" >>"$GITHUB_PATH"
    - name: Check
      id: check
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_BASE_REF: ${{ inputs.base-ref }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
      run: '"$GITHUB_ACTION_PATH/scripts/action/check"'
    # A step of its own, so that a renderer does not inherit the token.
    - name: Comment
      shell: bash
      env:
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        REPORT: ${{ steps.check.outputs.report }}
      run: '"$GITHUB_ACTION_PATH/scripts/action/comment"'
    - name: Give the verdict
      shell: bash
      env:
        CODE: ${{ steps.check.outputs.exit-code }}
      run: exit "$CODE"
