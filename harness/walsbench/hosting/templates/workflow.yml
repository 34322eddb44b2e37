name: Publish the board

on:
  push:
    branches: [main, master]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: board
  cancel-in-progress: false

jobs:
  score:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "{{ python }}"
      - name: Unpack the scorer
        run: python -I -m zipfile -e scorer.zip "$RUNNER_TEMP/scorer"
      - name: Install its libraries
        run: python -I -m pip install --requirement "$RUNNER_TEMP/scorer/requirements.txt"
      - name: Rank the entries
        run: |
          options=(--task task --out "$RUNNER_TEMP/site/index.html")
          if [ -e CLOSED ]; then options+=(--final); fi
          mkdir -p entries
          cp -R public "$RUNNER_TEMP/site"
          # A broken entry gives status 1 and is listed on the page, so only the page decides.
          PYTHONPATH="$RUNNER_TEMP/scorer" python -P -m walsbench leaderboard entries "${options[@]}" || true
          test -s "$RUNNER_TEMP/site/index.html"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: {% raw %}${{ runner.temp }}/site{% endraw +%}

  publish:
    needs: score
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: {% raw %}${{ steps.pages.outputs.page_url }}{% endraw +%}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
