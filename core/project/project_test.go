package project

import (
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"
)

func TestGuess(t *testing.T) {
	const tested = `{"scripts": {"test": "vitest run"}}`
	for _, c := range []struct {
		files []string // names and contents in turn
		want  Offer
	}{
		{[]string{"README.md", "make test"}, Offer{}},
		{[]string{"package.json", "\ufeff" + tested, "package-lock.json", ""}, Offer{"npm test", "npm ci"}},
		{[]string{"package.json", tested, "pnpm-lock.yaml", ""}, Offer{"pnpm test", "pnpm install --frozen-lockfile"}},
		{[]string{"package.json", tested, "bun.lock", ""}, Offer{"bun run test", "bun install --frozen-lockfile"}},
		{[]string{"package.json", `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, Offer{Setup: "npm install --no-package-lock"}},
		{[]string{"package.json", "{broken", "go.mod", ""}, Offer{"go test ./...", "go mod download"}},
		{[]string{"Makefile", "all:\r\n\r\ntest: all\r\n\tgo test\r\n", "go.mod", ""}, Offer{"make test", "go mod download"}},
		{[]string{"Makefile", "test := 1\ntest ::= 2\nunittest:\n", "Cargo.toml", ""}, Offer{"cargo test", "cargo fetch"}},
		{[]string{"pyproject.toml", "[tool.pytest.ini_options]", "uv.lock", ""}, Offer{"uv run pytest", "uv sync --locked"}},
		{[]string{"tests/conftest.py", "", ".venv/bin/python", ""}, Offer{Check: ".venv/bin/python -m pytest"}},
		{[]string{"pyproject.toml", "[project]", "poetry.lock", ""}, Offer{Setup: "poetry install"}},
	} {
		folder := fstest.MapFS{}
		for file := range slices.Chunk(c.files, 2) {
			folder[file[0]] = &fstest.MapFile{Data: []byte(file[1])}
		}
		if got := Guess(folder); got != c.want {
			t.Errorf("%q: %+v, want %+v", c.files, got, c.want)
		}
	}
	if got := Guess(fstest.MapFS{"package.json": {Data: []byte(tested), Mode: fs.ModeNamedPipe}}); got != (Offer{}) {
		t.Errorf("a pipe was read: %+v", got)
	}
}
