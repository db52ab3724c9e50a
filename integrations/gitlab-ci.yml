# Add to .gitlab-ci.yml, and set the CI/CD variable CUPORT_REPOSITORY to cuport's git address.
cuport:
  image: rust:1
  variables:
    GIT_DEPTH: "0"
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # GitLab compares a merge request's report with the default branch's.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  before_script:
    - cargo install --locked --git "$CUPORT_REPOSITORY" cuport
  script:
    - cuport check . --format gitlab > gl-code-quality-report.json || test $? = 1
    - cuport check . --since "${CI_MERGE_REQUEST_DIFF_BASE_SHA:-HEAD}"
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
