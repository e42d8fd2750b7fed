# Include this in .gitlab-ci.yml. The image needs lifecycle-ls, git, curl and jq.
# For the comment, set LIFECYCLE_LS_TOKEN to a masked project access token with the role Reporter and the scope api.
impact:
  image: IMAGE
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  script:
    - |
      # A merged results pipeline has the target merged in. Any other starts at the merge base.
      base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
      git cat-file -e "$base" 2>/dev/null || git fetch --quiet --depth=1 origin "$base"
      work=$(mktemp -d)
      status=0
      # A tree is taken as it is, so no history is needed. A module that cannot be downloaded is reported as not analysed.
      lifecycle-ls fetch --base "$base^{tree}" || true
      lifecycle-ls impact --base "$base^{tree}" --format gitlab >"$work/code-quality.json" || true
      lifecycle-ls impact --base "$base^{tree}" --format markdown --fail-on-data-loss >"$work/impact.md" || status=$?
      [ -s "$work/impact.md" ] || echo '### Not analysed: the comparison did not run' >"$work/impact.md"
      rm -f impact.md code-quality.json
      cp "$work/impact.md" "$work/code-quality.json" .
      cat impact.md

      # A pipeline that runs in a fork has no token. Its report is the job's artifact.
      [ -n "${LIFECYCLE_LS_TOKEN:-}" ] || exit "$status"
      api() {
        path=$1
        shift
        printf 'PRIVATE-TOKEN: %s\n' "$LIFECYCLE_LS_TOKEN" |
          curl --silent --show-error --fail --header @- --output "$work/reply.json" "$CI_API_V4_URL/$path" "$@"
      }
      marker='<!-- lifecycle-ls impact -->'
      commit=${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}
      request=projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID
      jq --null-input --rawfile report impact.md --arg marker "$marker" --arg commit "$commit" --arg log "$CI_JOB_URL" \
        '{body: "\($marker)\n\($report)\nFor \($commit) ([log](\($log)))"}' >"$work/body.json"

      # A merge request that has moved on is left to the newer pipeline.
      api "$request"
      [ "$(jq --raw-output .sha "$work/reply.json")" = "$commit" ] || exit "$status"
      api user
      user=$(jq .id "$work/reply.json")
      page=1
      while :; do
        api "$request/notes?sort=asc&per_page=100&page=$page"
        own=$(jq --arg marker "$marker" --argjson user "$user" \
          'first(.[] | select(.author.id == $user and (.body | startswith($marker))).id)' "$work/reply.json")
        if [ -n "$own" ] || [ "$(jq length "$work/reply.json")" -lt 100 ]; then break; fi
        page=$((page + 1))
      done
      if [ -n "$own" ]; then
        api "$request/notes/$own" --request PUT --json "@$work/body.json"
      else
        api "$request/notes" --json "@$work/body.json"
      fi
      exit "$status"
  artifacts:
    when: always
    expose_as: Impact
    paths: [impact.md]
    reports:
      codequality: code-quality.json
