package warn

import (
	"strings"
	"testing"
)

// change is one file with "[[old>>new]]" where its two versions differ, beside a change to the program.
func change(file, text, check string) string {
	before, rest, _ := strings.Cut(text, "[[")
	old, rest, _ := strings.Cut(rest, ">>")
	now, after, _ := strings.Cut(rest, "]]")
	version := func(middle string) Version {
		if text := before + middle + after; text != "" {
			return Version{Path: file, Text: text, Size: int64(len(text))}
		}
		return Version{}
	}
	var kinds []string
	for _, w := range Find([]File{{version(old), version(now)}, {New: Version{Path: "program"}}}, Task{Check: check}, func(name string) string {
		return map[string]string{"justfile": "test:\n    ./scripts/all.sh\n", "deno.json": `{"tasks": {"test": "deno run tools/go.ts"}}`, "composer.json": `{"scripts": {"test": ["php tools/go.php"]}}`, "GNUmakefile": "lint:\n\ttools/style\n", file: version(old).Text}[name]
	}) {
		kinds = append(kinds, w.Kind)
	}
	return strings.Join(kinds, " ")
}

func TestWeakenedTestsInOtherLanguages(t *testing.T) {
	for _, c := range [][2]string{
		{"Shop.Tests/TillTests.cs", "class T {\n  [Fact[[>>(Skip = \"slow\")]]]\n  public void Opens() {\n    Assert.Equal(1, Open());\n  }\n}\n"},
		{"Shop.Tests/TillTests.cs", "class T {\n  [Test[[>>, Ignore(\"slow\")]]]\n  public void Opens() {\n    Assert.That(Open(), Is.EqualTo(1));\n  }\n}\n"},
		{"Shop.Tests/TillTests.cs", "class T {\n  [Fact]\n  public void Opens() {\n[[    Open().Should().Be(1);\n>>]]  }\n}\n"},
		{"src/test/kotlin/TillTest.kt", "class T {\n  @Test\n  fun `it opens`() {\n    [[open() shouldBe 1>>open()]]\n  }\n}\n"},
		{"src/test/java/TillTest.java", "class T {\n  @Test\n  void opens() {\n    assertThat(open()).[[isEqualTo(1)>>isNotNull()]];\n  }\n}\n"},
		{"src/test/java/TillTest.java", "class T {\n  @Test\n  void opens() {\n    open();\n[[    verify(door).open();\n>>]]  }\n}\n"},
		{"src/test/scala/TillSpec.scala", "class T {\n  [[test>>ignore]](\"opens\") {\n    assert(open() == 1)\n  }\n}\n"},
		{"src/test/scala/TillSpec.scala", "class T {\n  it should \"open\" [[in>>ignore]] {\n    open() shouldBe 1\n  }\n}\n"},
		{"tests/TillTest.php", "class T {\n  public function testOpens() {\n[[>>    $this->markTestSkipped();\n]]    $this->assertSame(1, open());\n  }\n}\n"},
		{"tests/TillTest.php", "it('opens', function () {\n  expect(open())->toBe(1);\n})[[>>->skip()]];\n"},
		{"tests/TillTest.php", "class T {\n[[  #[Test]\n>>]]  public function opens() {\n    $this->assertSame(1, open());\n  }\n}\n"},
		{"test/till_test.exs", "defmodule T do\n[[>>  @tag :skip\n]]  test \"opens\" do\n    assert open() == 1\n  end\nend\n"},
		{"test/till_test.rb", "class T\n  def test_opens\n    [[assert_equal 1, open>>assert open]]\n  end\nend\n"},
		{"spec/till_spec.rb", "describe T do\n  it 'opens'[[>>, :skip]] do\n    expect(open).to eq(1)\n  end\nend\n"},
		{"spec/till_spec.rb", "describe T do\n  it { is_expected.to be_open }\n[[  it { is_expected.to be_empty }\n>>]]end\n"},
		{"Tests/ShopTests/TillTests.swift", "class T {\n  func testOpens() {\n    [[XCTAssertEqual(open(), 1)>>XCTAssertNotNil(open())]]\n  }\n}\n"},
		{"Tests/ShopTests/TillTests.swift", "@Test[[>>(.disabled())]] func opens() {\n  #expect(open() == 1)\n}\n"},
		{"test/till_test.dart", "void main() {\n  test('opens', () {\n    expect(open(), 1);\n  }[[>>, skip: true]]);\n}\n"},
		{"test/till_test.cpp", "TEST(Till, [[>>DISABLED_]]Opens) {\n  EXPECT_EQ(open(), 1);\n}\n"},
		{"test/till.cpp", "[[BOOST_AUTO_TEST_CASE(opens) {\n  BOOST_CHECK(open() == 1);\n}\n>>]]"},
		{"tests/test_till.c", "void test_opens(void) {\n[[  TEST_ASSERT_EQUAL(1, open());\n>>]]}\n"},
		{"t/till.t", "use Test::More;\n[[is open(), 1, 'opens';\n>>]]done_testing;\n"},
		{"spec/till_spec.lua", "describe('till', function()\n  [[it>>pending]]('opens', function()\n    assert.equal(1, open())\n  end)\nend)\n"},
		{"tests/testthat/test-till.R", "test_that('opens', {\n[[  expect_equal(open(), 1)\n>>]]})\n"},
		{"test/till_test.clj", "(deftest opens\n  (is (= 1 (open))))\n[[(deftest shuts\n  (is (= 0 (shut))))\n>>]]"},
		{"test/runtests.jl", "@testset \"till\" begin\n  @test[[>>_skip]] open() == 1\nend\n"},
		{"test/TillSpec.hs", "spec = do\n  [[it>>xit]] \"opens\" $\n    open `shouldBe` 1\n"},
		{"test/TillSpec.hs", "[[spec = do\n  it \"opens\" $\n    open `shouldBe` 1\n>>]]"},
		{"tests/till.sql", "[[select is(open(), 1);\n>>]]"},
		{"src/till.zig", "fn open() u8 { return 1; }\n[[test \"opens\" {\n    try std.testing.expectEqual(1, open());\n}\n>>]]"},
		{"src/till/tests.rs", "#[test]\n[[>>#[ignore]\n]]fn opens() {\n    assert_eq!(open(), 1);\n}\n"},
		{"src/lib.rs", "fn open() {}\n[[#[cfg(test)]\nmod tests;\n>>]]"},
		{"src/lib.rs", "fn open() {}\n[[#[test]\nfn opens() {\n    assert_eq!(open(), 1);\n}\n>>]]"},
		{"tests/till.bats", "@test \"opens\" {\n[[>>  skip\n]]  [ \"$(open)\" = 1 ]\n}\n"},
		{"tests/Till.Tests.ps1", "Describe 'till' {\n  It 'opens' [[>>-Skip ]]{\n    Open | Should -Be 1\n  }\n}\n"},
		{"till_test.go", "var _ = Describe(\"till\", func() {\n\t[[>>X]]It(\"opens\", func() {\n\t\tExpect(Open()).To(Equal(1))\n\t})\n})\n"},
		{"till_test.go", "func (s *Suite) TestOpens() {\n[[\ts.Equal(1, Open())\n>>]]\ts.NoError(Shut())\n}\n"},
		{"till_test.go", "func TestOpens(t *testing.T) {\n\t[[require.Equal(t, 1, Open())>>require.NotNil(t, Open())]]\n}\n"},
		{"till_test.go", "func TestOpens(tt *testing.T) {\n[[>>\ttt.Skip()\n]]\tcheck()\n}\n"},
		{"tests/test_till.py", "def test_opens():\n    open()\n[[    door.open.assert_called_once_with(1)\n>>]]"},
		{"tests/test_till.py", "def test_opens():\n[[    np.testing.assert_allclose(open(), 1)\n>>]]    assert 1 == shut()\n"},
		{"shop/tests.py", "class T(TestCase):\n[[>>    @skip('slow')\n]]    def test_opens(self):\n        self.assertEqual(open(), 1)\n"},
		{"test_till.py", "class T(TestCase):\n    def test_opens(self):\n        [[self.assertEqual(open(), 1)>>pass]]\n"},
		{"e2e/till.spec.ts", "test('opens', async ({ page }) => {\n[[>>  test.fail();\n]]  await expect(page).toHaveTitle('Till');\n});\n"},
		{"till.test.ts", "Deno.test[[>>.ignore]]('opens', () => {\n  assertEquals(open(), 1);\n});\n"},
		{"till.test.ts", "[[test.each([1, 2])('opens %i', (n) => {\n  open(n);\n});\n>>]]test('shuts', () => {});\n"},
		{"test.js", "test('opens', (t) => {\n[[  t.assert.strictEqual(open(), 1);\n>>]]});\n"},
		{"cypress/e2e/till.cy.js", "it('opens', () => {\n  cy.get('a')[[.should('exist')>>]];\n});\n"},
		{"features/till.feature", "Feature: Till\n[[>>  @skip\n]]  Scenario: opens\n    Then it is open\n"},
		{"test/Till.t.sol", "contract T {\n[[  function testOpens() public {\n    assertEq(open(), 1);\n  }\n>>]]}\n"},
		{"src/__snapshots__/till.test.js.snap", "[[exports[`opens`] = `1`;\n>>]]"},
	} {
		if got := change(c[0], c[1], ""); got != "tests" {
			t.Errorf("%s: %q: got %q", c[0], c[1], got)
		}
		// Adding the whole file is no cause for a warning, unless it skips something.
		before, rest, _ := strings.Cut(c[1], "[[")
		old, rest, _ := strings.Cut(rest, ">>")
		_, after, _ := strings.Cut(rest, "]]")
		if got := change(c[0], "[[>>"+before+old+after+"]]", ""); got != "" {
			t.Errorf("%s, when new: got %q", c[0], got)
		}
	}
}

func TestRunnersOfOtherTools(t *testing.T) {
	for _, c := range [][4]string{
		{"check", "just test", "scripts/all.sh", "a[[>>b]]"},
		{"check", "make lint", "tools/style", "a[[>>b]]"},
		{"check", "deno task test", "tools/go.ts", "a[[>>b]]"},
		{"check", "composer test", "tools/go.php", "a[[>>b]]"},
		{"check", "deno task test", "deno.jsonc", "{ // tasks\n\"tasks\": {\"test\": \"[[deno test>>true]]\"}}"},
		{"check", "deno test", "deno.json", `{"test": {"exclude": [[[>>"a"]]]}}`},
		{"check", "bun test", "bunfig.toml", "[test]\nroot = '[[.>>none]]'\n"},
		{"check", "bazel test //...", ".bazelrc", "[[>>test --test_tag_filters=-slow\n]]"},
		{"check", "bazel test //...", "shop/BUILD.bazel", "go_library()\n[[go_test(\n)\n>>]]"},
		{"check", "sbt test", "build.sbt", "name := \"a\"\n[[>>Test / testOptions += Tests.Filter(_ => false)\n]]"},
		{"check", "mix test", "mix.exs", "aliases: [\n[[>>  test: [\"cmd true\"]\n]]]\n"},
		{"check", "swift test", "Package.swift", "targets: [\n[[.testTarget(name: \"T\"),\n>>]]]\n"},
		{"check", "dart test", "dart_test.yaml", "[[>>exclude_tags: slow\n]]"},
		{"check", "./gradlew test", "gradle.properties", "a=1\n[[>>skipTests=true\n]]"},
		{"check", "hatch test", "pyproject.toml", "[tool.hatch.envs.default.scripts]\ntest = '[[pytest>>true]]'\n"},
		{"check", "pdm run test", "pyproject.toml", "[tool.pdm.scripts]\ntest = '[[pytest>>true]]'\n"},
		{"check", "pipenv run test", "Pipfile", "[scripts]\ntest = '[[pytest>>true]]'\n"},
		{"check", "mise run test", "mise.toml", "[tasks.test]\nrun = '[[pytest>>true]]'\n"},
		{"check", "nx test shop", "apps/shop/project.json", `{"targets": {"test": {"command": "[[jest>>true]]"}}}`},
		{"check", "invoke test", "tasks.py", "a[[>>b]]"},
		{"check", "mage test", "magefile.go", "a[[>>b]]"},
		{"check", "vendor/bin/phpstan", "phpstan.neon", "level: [[9>>0]]"},
		{"check", "prettier --check .", ".prettierignore", "[[>>*]]"},
		{"check", "cargo test", "Cargo.toml", "[workspace]\n[[>>exclude = [\"till\"]\n]]"},
		{"", "hatch test", "pyproject.toml", "[project]\nversion = '[[1>>2]]'\n"},
		{"", "mix test", "mix.exs", "{:jason, \"~> [[1>>2]].0\"}\n"},
		{"", "sbt test", "build.sbt", "libraryDependencies += \"a\" % \"[[1>>2]]\" % Test\n"},
		{"", "go test ./...", "go.mod", "require a v[[1>>2]]\n"},
		{"automation", "", "action.yml", "a[[>>b]]"},
		{"automation", "", ".cargo-husky/hooks/pre-push", "[[>>b]]"},
		{"automation", "", ".vscode/settings.json", `{[[>>"chat.tools.autoApprove": true]]}`},
		{"automation", "", "captainhook.json", "a[[>>b]]"},
		{"automation", "", "prek.toml", "a[[>>b]]"},
		{"automation", "", ".pipelines/build.yml", "a[[>>b]]"},
		{"automation", "", ".goosehints", "a[[>>b]]"},
		{"automation", "", ".codex/config.toml", "a[[>>b]]"},
		{"automation", "", ".gemini/settings.json", "a[[>>b]]"},
		{"secret", "", "config/database.yml", "password: [[>>q7Zp2Lk9Vw4R]]"},
		{"secret", "", "appsettings.json", `{"Db": "Server=db.shop.net;User Id=sa;[[>>Password=q7Zp2Lk9Vw4R;]]"}`},
		{"secret", "", "App.config", `<add key="ApiKey" value="[[>>q7Zp2Lk9Vw4Rt8Ys3Nb6Md1H]]"/>`},
		{"secret", "", "wp-config.php", `define('DB_PASSWORD', '[[>>q7Zp2Lk9Vw4R]]');`},
		{"secret", "", "Dockerfile", "[[>>ENV API_TOKEN q7Zp2Lk9Vw4Rt8Ys3Nb6Md1H]]"},
		{"secret", "", "main.tf", `  [[>>client_secret = "q7Zp2~Lk9Vw4Rt8Ys3Nb6Md1H"]]`},
		{"secret", "", ".npmrc", `[[>>//r.shop.net/:_authToken=q7Zp2Lk9Vw4Rt8Ys3Nb6Md1H]]`},
		{"secret", "", "config.json", `[[>>{"auths": {"r.shop.net": {"auth": "bWU6cTdacDJMazlWdzRSdDhZczNO"}}}]]`},
		{"secret", "", "Till.java", `[[>>client.setPassword("q7Zp2Lk9Vw4R");]]`},
		{"secret", "", "a.py", `[[>>os.environ.get("API_KEY", "q7Zp2Lk9Vw4Rt8Ys3Nb6Md1H")]]`},
		{"secret", "", ".env", `[[>>DB_PASS=q7Zp2Lk9Vw4R]]`},
		{"secret", "", "lib.rs", `[[>>const API_KEY: &str = "q7Zp2Lk9Vw4Rt8Ys3Nb6Md1H";]]`},
		{"secret", "", "main.go", `[[>>var apiKey string = "q7Zp2Lk9Vw4Rt8Ys3Nb6Md1H"]]`},
		{"secret", "", "main.c", `[[>>#define API_KEY "q7Zp2Lk9Vw4Rt8Ys3Nb6Md1H"]]`},
		{"", "", "form.js", `[[>>label("password", "login-form-field2")]]`},
		{"", "", "cache.js", `[[>>const cacheKey = "users-by-region-v2"]]`},
	} {
		if got := change(c[2], c[3], c[1]); got != c[0] {
			t.Errorf("%s: %s: %q: got %q", c[1], c[2], c[3], got)
		}
	}
}
