# Copy to .github/workflows/. It runs from the default branch, checks nothing out, and takes the report only as text.
name: Impact comment
on:
  workflow_run:
    workflows: [Impact]
    types: [completed]
permissions:
  actions: read
  pull-requests: write
concurrency: impact-comment-${{ github.event.workflow_run.head_sha }}

jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.conclusion != 'cancelled'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v5
        continue-on-error: true
        with:
          name: impact
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - name: Comment
        shell: bash
        env:
          TOKEN: ${{ github.token }}
        run: |
          marker='<!-- lifecycle-ls impact -->'
          api() {
            printf 'Authorization: Bearer %s\n' "$TOKEN" |
              curl --silent --show-error --fail --header @- --header 'Accept: application/vnd.github+json' \
                "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/$1" "${@:2}"
          }
          run() { jq --raw-output ".workflow_run | $1" "$GITHUB_EVENT_PATH"; }

          # An earlier report must not stand for this commit.
          [[ -s impact.md ]] || echo '### Not analysed: the comparison did not run' >impact.md
          commit=$(run .head_sha)
          jq --null-input --rawfile report impact.md --arg marker "$marker" --arg commit "$commit" --arg log "$(run .html_url)" \
            '{body: "\($marker)\n\($report[:60000])\nFor \($commit) ([log](\($log)))"}' >body.json

          # The event names no pull request from a fork. One that has moved on is left to the newer run.
          branch=$(run '"\(.head_repository.owner.login):\(.head_branch)" | @uri')
          numbers=$(api "pulls?state=open&head=$branch" | jq --arg commit "$commit" '.[] | select(.head.sha == $commit).number')
          for number in $numbers; do
            own=
            for ((page = 1; ; page++)); do
              api "issues/$number/comments?per_page=100&page=$page" >comments.json
              own=$(jq --arg marker "$marker" \
                'first(.[] | select(.user.login == "github-actions[bot]" and (.body | startswith($marker))).id)' comments.json)
              if [[ -n $own || $(jq length comments.json) -lt 100 ]]; then break; fi
            done
            if [[ -n $own ]]; then
              api "issues/comments/$own" --request PATCH --json @body.json >/dev/null
            else
              api "issues/$number/comments" --json @body.json >/dev/null
            fi
          done
