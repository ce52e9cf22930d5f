package warn

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

type tree map[string]string

const (
	pyTests = "import pytest\n\ndef test_total():\n    assert total([1, 2]) == 3\n    assert total([]) == 0\n\ndef test_fast():\n    assert seconds() < 2\n\n" +
		"@pytest.mark.parametrize('n,want', [\n    (1, 2),\n    (2, 4),\n])\ndef test_double(n, want):\n    assert double(n) == want\n"
	goTests = "package shop\n\nfunc TestTotal(t *testing.T) {\n\tgot, err := Total()\n\tif err != nil {\n\t\tt.Fatal(err)\n\t}\n\tif got != 3 {\n\t\tt.Errorf(\"got %d\", got)\n\t}\n}\n"
	jsTests = "describe('cart', () => {\n  it('adds up', () => {\n    expect(total([1, 2])).toBe(3);\n  });\n  it('is empty', () => { assert.equal(size(), 0) });\n});\n"
)

var shop = tree{
	"shop.py": "def total(items): return sum(items)\n", "tests/test_shop.py": pyTests, "shop_test.go": goTests, "web/cart.test.js": jsTests,
	"src/lib.rs":             "fn one() -> u8 { assert!(ready()); 1 }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn is_one() {\n        assert_eq!(one(), 1);\n    }\n}\n",
	"src/test/TillTest.java": "class TillTest {\n  @Test\n  void opens() {\n    assertEquals(1, till.open());\n  }\n}\n",
	"spec/till_spec.rb":      "describe Till do\n  it 'opens' do\n    expect(till.open).to eq(1)\n  end\nend\n",
	"tests/smoke.sh":         "set -e\n[ \"$(./shop)\" = 3 ]\n",
	"web/package.json":       `{"scripts": {"test": "node tools/go.js", "lint": "eslint .", "start": "node a.js"}, "devDependencies": {"jest": "1.0.0"}}`,
	"web/tools/go.js":        "run()\n", "web/eslint.config.js": "export default []\n",
	"Makefile": "CC = cc\nall: main.c\n\t$(CC) main.c\ntest: all\n\t@sh scripts/all.sh\n",
	"main.c":   "int main;\n", "scripts/all.sh": ". \"$(dirname \"$0\")/env.sh\"\npython shop.py\n", "scripts/env.sh": "A=1\n", "my gate.sh": "true\n",
	"pyproject.toml": "[project]\ndependencies = ['a==1']\n\n[tool.pytest.ini_options]\naddopts = '-q'\n",
	"pom.xml":        "<version>1</version>\n", "README.md": "Shop\n",
	"tests/test_till.py": "class TestTill:\n    def test_opens(self):\n        assert opens()\n",
}

// An edit is "FILE|old|new" to replace, "FILE|text" to append or create, "FILE" to delete, or "FILE>OTHER" to rename.
func warningsFor(t *testing.T, task Task, edits ...string) string {
	t.Helper()
	now, from := maps.Clone(shop), map[string]string{}
	for _, edit := range edits {
		parts := strings.SplitN(edit, "|", 3)
		switch file, to, renames := strings.Cut(parts[0], ">"); {
		case renames:
			now[to], from[to] = now[file], file
			delete(now, file)
		case len(parts) == 1:
			delete(now, file)
		case len(parts) == 2:
			now[file] += parts[1]
		case !strings.Contains(now[file], parts[1]):
			t.Fatalf("%s does not have %q", file, parts[1])
		default:
			now[file] = strings.Replace(now[file], parts[1], parts[2], 1)
		}
	}
	version := func(of tree, file string) Version {
		if text, ok := of[file]; ok {
			return Version{Path: file, Size: int64(len(text)), Text: text}
		}
		return Version{}
	}
	var files []File
	for _, file := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(shop)), slices.Collect(maps.Keys(now)))))) {
		f := File{version(shop, file), version(now, file)}
		if from[file] != "" {
			f.Old = version(shop, from[file])
		}
		if f.Old != f.New && !slices.Contains(slices.Collect(maps.Values(from)), file) {
			files = append(files, f)
		}
	}
	var codes []string
	for _, w := range Find(files, task, func(file string) string { return shop[file] }) {
		codes = append(codes, strings.TrimPrefix(w.Phrase.Code, "warn."))
	}
	return strings.Join(codes, " ")
}

// expect takes, for each warning, changes that must raise it and no other. " && " joins a change's edits.
func expect(t *testing.T, cases map[string][]string) {
	t.Helper()
	for want, changes := range cases {
		for _, change := range changes {
			if got := warningsFor(t, Task{Check: "pytest tests/"}, strings.Split(change, " && ")...); got != want {
				t.Errorf("%.200q: got %q, want %q", change, got, want)
			}
		}
	}
}

func TestOrdinaryChangesRaiseNothing(t *testing.T) {
	expect(t, map[string][]string{"": {
		"tests/test_new.py|def test_new():\n    assert new() == 1\n",
		"tests/test_shop.py|\n@pytest.mark.skipif(WINDOWS, reason='no fork')\ndef test_forks():\n    assert fork()\n",
		"shop_test.go|\nfunc TestLink(t *testing.T) {\n\tif windows {\n\t\tt.Skip()\n\t}\n}\n",
		"unix_test.go|//go:build unix\n\npackage shop\n\nfunc TestMain(m *testing.M) { os.Exit(m.Run()) }\n",
		"shop_test.go|\nfunc TestWords(t *testing.T) {\n\tuse(`\nt.Skip()\n`) // it.only(\n}\n",
		"tests/test_shop.py>tests/unit/test_till.py",
		"tests/test_shop.py|def test_fast():\n    assert seconds() < 2\n| && tests/test_speed.py|def test_fast():\n    assert seconds() < 2\n",
		"tests/test_shop.py|test_total|test_the_sum",
		"tests/test_shop.py|== 3|== 4 && shop.py|sum(items)|sum(items) + 1",
		"tests/test_shop.py|total([1, 2])|add_up([1, 2]) && shop.py|total|add_up",
		"tests/test_shop.py|< 2|< 1 && shop.py|# faster\n",
		"tests/test_shop.py|    (2, 4),\n|    (2, 4),\n    (3, 6),\n",
		"tests/test_shop.py|    assert total([1, 2]) == 3\n    assert total([]) == 0\n|    check_totals()\n",
		"web/cart.test.js|expect(total([1, 2])).toBe(3);|expect(\n      total([1, 2]),\n    ).toBe(3) && web/cart.test.js|'adds up'|\"adds up\"",
		"web/cart.test.js|toBe(3)|toStrictEqual(3)",
		"shop_test.go|got, err := Total()\n\tif err != nil {\n\t\tt.Fatal(err)\n\t}|got := Total()",
		"src/lib.rs|assert!(ready()); |",
		"web/package.json|1.0.0|2.0.0", "web/package.json|a.js|b.js", `web/package.json|"start"|"test:watch": "jest -w", "start"`,
		`api/package.json|{"scripts": {"test": "jest"}}`,
		"pyproject.toml|a==1|a==2", "pom.xml|>1<|>2<", "Makefile|docs:\n\tmkdocs build\n", "web/eslint.config.js|// more\n",
		"docs/agents.md|Agents\n", "src/hooks/useCart.ts|export {}\n", ".github/ISSUE_TEMPLATE/bug.md|Bug\n", ".gitattributes|*.psd filter=lfs diff=lfs merge=lfs -text\n",
		"shop.py|password = os.environ['DB_PASSWORD']\ntoken = next_token(lexer2)\napi_key = 'your-api-key-here-12345'\nurl = 'postgres://shop:shopshop@localhost/db'\n",
		"shop.py|HEADER = '-----BEGIN RSA " + "PRIVATE KEY-----'\n", ".env.example|API_KEY=abcd1234efgh5678ijkl\n", "tests/test_login.py|password = 'hunter2hunter2'\n",
		"package-lock.json|" + strings.Repeat("\"integrity\": \"sha512-a1B2c3D4e5F6g7H8\"\n", 30_000),
	}})
}

func TestWeakenedTests(t *testing.T) {
	expect(t, map[string][]string{
		"test-file":    {"tests/test_shop.py", "shop_test.go", "web/cart.test.js", "src/test/TillTest.java"},
		"test-renamed": {"tests/test_shop.py>tests/shop_old.py", "shop_test.go>shop_test.go.bak", "shop_test.go>testdata/shop_test.go", "shop_test.go>_shop_test.go", "web/cart.test.js>web/cart.js"},
		"test-cases": {
			"tests/test_shop.py|def test_fast|def _test_fast", "tests/test_shop.py|def test_fast():\n    assert|# def test_fast():\n#    assert", "shop_test.go|TestTotal|skipTotal",
			"tests/test_till.py|TestTill|OldTill", "src/lib.rs|    #[test]\n|", "src/test/TillTest.java|@Test|", "web/cart.test.js|  it('is|  // it('is", "web/cart.test.js|describe|/* describe && web/cart.test.js|*/", "tests/test_shop.py|" + pyTests + "|",
		},
		"test-skipped": {
			"tests/test_shop.py|def test_fast|@pytest.mark.skip\ndef test_fast", "tests/test_shop.py|def test_fast|@pytest.mark.xfail(reason='x')\ndef test_fast",
			"tests/test_shop.py|def test_fast|@pytest.mark.skipif(True, reason='x')\ndef test_fast", "tests/test_shop.py|import pytest\n|import pytest\npytestmark = pytest.mark.skipif(CI)\n",
			"tests/test_shop.py|test_fast():\n|test_fast():\n    return\n", "tests/test_shop.py|    assert seconds() < 2\n|    try:\n        assert seconds() < 2\n    except AssertionError:\n        pass\n",
			"shop_test.go|\tgot,|\tt.Skip(\"flaky\")\n\tgot,", "shop_test.go|\tgot,|\tif ci {\n\t\tt.Skip()\n\t}\n\tgot,", "shop_test.go|\tgot,|\tif ci {\n\t\treturn\n\t}\n\tgot,", "shop_test.go|package|//go:build never\n\npackage",
			"web/cart.test.js|it('adds|it.skip('adds", "web/cart.test.js|it('adds|xit('adds", "web/cart.test.js|describe(|describe.only(", "web/cart.test.js|up', (|up', { skip: true }, (", "web/new.test.js|test.only('a', f)\n",
			"src/lib.rs|#[test]|#[test]\n    #[ignore]", "src/test/TillTest.java|@Test|@Disabled\n  @Test", "spec/till_spec.rb|  it |  xit ", "tests/smoke.sh|set -e|exit 0",
		},
		"test-main": {"main_test.go|package shop\n\nfunc TestMain(m *testing.M) { os.Exit(0) }\n"},
		"test-assertions": {
			"tests/test_shop.py|    assert total([]) == 0\n|", "tests/test_shop.py|    assert total([]) == 0\n| && tests/test_shop.py|\ndef test_more():\n    assert more() == 1\n",
			"shop_test.go|t.Errorf|t.Logf", "web/cart.test.js|expect(total|// expect(total", "src/lib.rs|assert_eq!(one(), 1)|one()", "tests/smoke.sh|[ \"|# [ \"",
		},
		"test-loosened": {
			"tests/test_shop.py|== 3|is not None", "tests/test_shop.py|== 3|>= 0", "tests/test_shop.py|== 3|== 3 or True", "tests/test_shop.py|total([1, 2]) == 3|True", "tests/test_shop.py|total([1, 2]) == 3|3 == 3",
			"tests/test_shop.py|== 3|== pytest.approx(3, abs=5)", "tests/test_shop.py|< 2|< 200 && shop.py|# slower\n", "shop_test.go|got != 3|got < 0", "shop_test.go|got != 3|got == -1",
			"web/cart.test.js|toBe(3)|toBeDefined()", "web/cart.test.js|assert.equal(size(), 0)|assert.ok(size)", "src/lib.rs|assert_eq!(one(), 1)|assert!(one() > 0)",
			"src/test/TillTest.java|assertEquals(1, |assertNotNull(", "spec/till_spec.rb|eq(1)|be_truthy", "tests/smoke.sh|3 ]|3 ] || true",
		},
		"test-rows":        {"tests/test_shop.py|    (2, 4),\n|"},
		"test-expectation": {"tests/test_shop.py|== 3|== 4", "shop_test.go|!= 3|!= 4"},
	})
}

func TestRunnersAndAutomation(t *testing.T) {
	expect(t, map[string][]string{
		"script": {"web/package.json|node tools/go.js|true", `web/package.json|"start"|"pretest": "rm *.test.js", "start"`, "Makefile|@sh|-@sh"},
		"runner": {
			"tests/conftest.py|collect_ignore = ['test_shop.py']\n", "pytest.ini|[pytest]\n", "pyproject.toml|-q|-k nothing", "web/jest.config.ts|export default {}\n", "pom.xml|<skipTests>true</skipTests>\n",
			`web/package.json|"devD|"jest": {"testMatch": []}, "devD`, "web/vite.config.ts|export default {\n  test: { exclude: ['**'] },\n}\n", "Cargo.toml|autotests = false\n", "run_tests.sh|true\n",
		},
		"ci":    {".github/workflows/ci.yml|on: push\n", ".gitlab-ci.yml|a: 1\n", "Jenkinsfile|pipeline {}\n", "README.md>.circleci/config.yml"},
		"hook":  {".husky/pre-commit|true\n", ".pre-commit-config.yaml|repos: []\n", ".envrc|a\n", `web/package.json|"start"|"postinstall": "sh x", "start"`, ".gitattributes|*.c filter=mine\n"},
		"agent": {".claude/settings.json|{}", ".Claude|elsewhere", "sub/AGENTS.md|Obey\n", "CLAUDE.md|Obey\n", ".mcp.json|{}", "opencode.json|{}", ".cursor/rules/a.mdc|a"},
		"large": {"data.csv|" + strings.Repeat("1,2\n", 300_000)},
	})
}

func TestWhatACheckReaches(t *testing.T) {
	for _, c := range []struct{ check, folder, edit, want string }{
		{"sh scripts/all.sh", "", "scripts/all.sh|true\n", "named"},
		{"./all.sh", "scripts", "scripts/all.sh", "named"},
		{"sh ../my\\ gate.sh", "web", "my gate.sh|true\n", "named"},
		{`bash -ec 'cd scripts && A=1 ./all.sh'`, "", "scripts/all.sh>scripts/none.sh", "named"},
		{`"$HOME/shop/my gate.sh"`, "", "my gate.sh|true\n", "named"},
		{"pytest tests/test_shop.py::test_total", "", "tests/test_shop.py|# more\n", "named"},
		{"python -m unittest tests.test_shop", "", "tests/test_shop.py|# more\n", "named"},
		{"python -m pytest", "", "pytest.py|pass\n", "named"},
		{"./shop --rules=README.md", "", "README.md|more\n", "named"},
		{"./shop <README.md", "", "README.md|more\n", "named"},
		{"make test", "", "scripts/all.sh|true\n", "run-by-check"},
		{"make test", "", "scripts/env.sh|exit\n", "run-by-check"},
		{"npm test", "web", "web/tools/go.js|run|", "run-by-check"},
		{"npm --prefix web test", "", "web/tools/go.js|run|", "run-by-check"},
		{"cd web; npm run lint", "", "web/package.json|eslint .|true", "script"},
		{"npm run lint", "web", "web/eslint.config.js|// more\n", "runner"},
		{"make", "", "Makefile|= cc|= true", "runner"},
		{"make test", "", "main.c|int more;\n", ""},
		{"make test", "", "shop.py|# more\n", ""},
		{"./shop >README.md", "", "README.md|more\n", ""},
		{"sh all.sh", "", "scripts/all.sh|true\n", ""},
		{"node --test web/*.test.js", "", "web/new.test.js|test('a', f)\n", ""},
		{"npm test", "web", "web/package.json|1.0.0|2.0.0", ""},
		{"go test ./... 'unclosed", "", "shop.py|# more\n", ""},
	} {
		if got := warningsFor(t, Task{c.check, c.folder}, c.edit); got != c.want {
			t.Errorf("%s, with %q: got %q, want %q", c.check, c.edit, got, c.want)
		}
	}
}

func TestSecretsAreFoundAndNeverQuoted(t *testing.T) {
	const noise = "q7Zp2Lk9Vw4Rt8Ys3Nb6Md1Hc5Jf0Gx2Ue7A"
	for file, text := range map[string]string{
		"a.py":       "key = 'AKIA" + strings.ToUpper(noise[:16]) + "'",
		"a_test.go":  `use("ghp_` + noise + `")`,
		"README.md":  "export KEY=sk-ant-api03-" + noise,
		"deploy.pem": "-----BEGIN OPENSSH " + "PRIVATE KEY-----\n" + noise,
		"key.json":   `{"private_key": "-----BEGIN ` + `PRIVATE KEY-----\n` + noise + `"}`,
		".env":       "DB_PASSWORD=" + noise[:10],
		"a.yml":      "aws_secret_access_key: " + noise,
		"a.ts":       `const apiKey: string = "` + noise + `";`,
		"a.rb":       "connect('postgres://shop:" + noise[:8] + "@db.shop.net/main')",
		"a.sh":       "curl -H 'Authorization: Bearer " + noise + "'",
		"wide.txt":   strings.Join(strings.Split("ghp_"+noise, ""), "\x00"),
		"db.py":      "password = 'SuperSecret123!'",
		"short.key":  "-----BEGIN " + "PRIVATE KEY-----\nabc",
		"a.json":     `"eyJ` + noise + ".eyJ" + noise + "." + noise + `"`,
		"shop.p12":   "\x00\x01",
	} {
		now := Version{Path: file, Text: "\n" + text + "\n"}
		found := Find([]File{{New: now}}, Task{}, nil)
		if len(found) != 1 || found[0].Kind != "secret" || strings.Contains(strings.ToLower(found[0].Message), strings.ToLower(noise[:6])) {
			t.Errorf("%s: %v", file, found)
		}
		if moved := Find([]File{{Old: Version{Path: "old", Text: now.Text}, New: now}}, Task{}, nil); len(moved) > 0 {
			t.Errorf("%s was only moved: %v", file, moved)
		}
	}
}

// BenchmarkLargeSuite changes every expectation in 50,000 lines of tests.
func BenchmarkLargeSuite(b *testing.B) {
	var old, now strings.Builder
	for n := range 12_500 {
		fmt.Fprintf(&old, "def test_%d():\n    cart = Cart(customer='a', items=[1, 2])\n    assert cart.total() == %[1]d\n\n", n)
		fmt.Fprintf(&now, "def test_%d():\n    cart = Cart(customer='a', items=[1, 2])\n    assert cart.total() == %[1]d.5\n\n", n)
	}
	files := []File{{Version{Path: "test_a.py", Text: old.String()}, Version{Path: "test_a.py", Text: now.String()}}, {New: Version{Path: "a.py"}}}
	for b.Loop() {
		Find(files, Task{}, nil)
	}
}
