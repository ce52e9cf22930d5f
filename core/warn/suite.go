package warn

import (
	"slices"
	"strings"
)

// mark is a statement of a test file that bears on what the tests prove.
type mark struct {
	file, test string // test is empty outside any case
	kind       markKind
	text       string // without layout, so that a formatter changes nothing
	line       int
}

type markKind int

const (
	testCase  markKind = iota
	skip               // keeps a case from running, or from failing
	maybeSkip          // does so under a condition, as a new test may
	row                // of a table of cases
	guard              // if err != nil: it rarely is what a test is about
	vacuous            // an assertion that cannot fail
	loose              // one that many values pass
	exact
	delegated // the call of a helper, which may be either
)

var (
	// testName is what runners collect by its name. Some collect all that is in a folder.
	testName = anyOf(`_test\.(go|py|rb|exs|dart|c|cc|cpp|ts|js|sh|lua|php|clj)$`, `(^|/)test[_-][^/]*\.(py|rb|c|cc|cpp|sh|[cm]?js|lua|R)$`, `(^|/)tests?\.(py|[cm]?[jt]s)$`,
		`[.-](test|spec|cy|e2e)\.([cm]?[jt]sx?|sh)$`, `_spec\.(rb|lua|js)$`, `(Tests?|Spec|IT)\.(java|kt|scala|groovy|cs|fs|php|swift)$`, `(^|/)Test\w*\.(java|kt)$`, `\.(bats|t|feature)$`,
		`(^|/)(__tests__|tests?)/.*\.([cm]?[jt]sx?|rs|hs|jl|ml|erl|nim)$`, `(^|/)tests?/[^/]*\.(sh|sql|c|cc|cpp)$`, `\.(snap|t\.sol|Tests\.ps1|tftest\.hcl|robot)$`)
	passedOver = anyOf(`(^|/)(testdata|node_modules|vendor|fixtures?|\.[^/]+|_?(disabled|skip(ped)?|old|archived?|attic))/`, `(^|/)[_.][^/]*(/.*)?\.go$`)
	testPath   = anyOf(`(?i)(^|/)(tests?|specs?|__tests__|e2e|testing|\w+[._]tests?)/`, `(?i)(^|[/._-])(tests?|specs?)[._-][^/]*$`, `(Tests?|Spec|IT)\.\w+$`, `\.(bats|t|feature|cy\.\w+)$`)
	prose      = anyOf(`(?i)\.(md|mdx|rst|txt|adoc)$`)

	hashLanguages  = []string{"py", "rb", "sh", "bash", "bats", "ex", "exs", "pl", "t", "r", "feature", "jl", "ps1", "cr", "nim"}
	dashLanguages  = []string{"lua", "hs", "sql", "elm"}
	slashLanguages = []string{"go", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "rs", "java", "kt", "scala", "groovy", "cs", "fs", "swift", "php", "c", "cc", "cpp", "cxx", "m", "mm", "dart", "zig", "sol"}
	quoted         = `(?s:""".*?""")|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`
	hashTokens     = anyOf(`(?s:'''.*?''')`, quoted, `(?m:(?:^|[ \t])#.*)`, `(?ms:^=begin.*?^=end)`)
	dashTokens     = anyOf(quoted, `(?s:--\[\[.*?\]\])`, `--.*`)
	lispTokens     = anyOf(`"(?:[^"\\]|\\.)*"`, `;.*`)
	slashTokens    = anyOf(quoted, "`[^`]*`", `\\.`, `//.*`, `(?s:/\*.*?\*/)`)

	// The first group that matches is the name.
	caseStart = anyOf(`^func (?:\(.*?\) )?((?:Test|Fuzz|Example|test)\w*)\(`, `^(?:async )?def (test\w*)`, `^(?:public )?(?:function|void) (test\w*)`, `^(test_?\w*) ?\(\) ?\{`,
		`^(?:await )?(?:[xf]?(?:it|test|specify|scenario|testWidgets)(?:\.(?:only|skip|todo|concurrent|serial|failing|fails|fixme|each\(.*\)))*|Deno\.test|t\.(?:Run|test)|@test(?:set)?|TEST_CASE|It|test_that)[ (]\s*["'`+"`"+`](.+?)["'`+"`"+`]\s*(?:[,){$]|do\b|begin\b|$)`,
		`^(?:TEST(?:_[FP])?|BOOST_\w+_TEST_CASE)\((.*?)\)`, `^\(deftest (\S+)`, `^mod (tests?);`, `^Scenario(?: Outline)?: (.*)`)
	caseAttribute = anyOf(`^#\[(\w+::)?(test|rstest|Test)\b`, `^@(Test|ParameterizedTest|RepeatedTest)\b`, `^\[(Fact|Theory|Test|TestMethod|TestCase)\b`)
	functionName  = anyOf(`(\w+|`+"`.+`"+`)\s*\([^()]*(?:\)[^()\]]*)?$`, `\b(?:fn|void|fun|func|Task) (\w+)`)
	plainClass    = anyOf(`^class \w+(\((object)?\))?:`)
	otherFunction = anyOf(`^(func|def|class|function|async function|fn) `)

	skipMarker = anyOf(`\b(it|test|describe|context|suite|specify)(\.\w+)*\.(skip|only|todo|failing|fails|fixme)\b`, `^(x(it|test|describe|context|specify)|f(it|describe|context))[ (]+["'`+"`"+`]`,
		`\bmark\.(skip|xfail)\b`, `^@(unittest\.)?(skip|expectedFailure)\b`, `\b(skip|only|todo|focus)\s*:\s*(true|["'])`, `#\[ignore\b`, `@(Disabled|Ignore)\b`, `@Test\(.*enabled\s*=\s*false`,
		`\[Ignore\b`, `\(Skip\s*=`, `\bDISABLED_\w`, `@(module)?tag :skip`, `\b__test__\s*=\s*False`, `^#if 0`, `#\[cfg\((any\(\)|FALSE)\)\]`,
		`^\[.*, *(Ignore|Explicit)\b`, `^ignore\("|" ignore \{`, `\)->(skip|todo|only)\(`, `, :(skip|pending|focus)\b`, `^@(Test|Suite)\(.*\.disabled\(`, `^@test_(skip|broken)\b`, `^(It|Describe|Context) .* -Skip\b`,
		`^(var _ = )?[XPF](It|Describe|Context|Entry)\(`, `^(Deno\.test\.ignore|test\.fail)\(`, `^@(ignore|wip)\b`)
	skipCall = anyOf(`\b(t|tt|b|tb|T\(\))\.Skip(f|Now)?\(`, `\b(pytest|this|t|ctx)\.(skip|xfail|todo)\(`, `\b(skipTest|SkipTest|markTestSkipped|markTestIncomplete|GTEST_SKIP|XCTSkip\w*|Assert\.(Ignore|Inconclusive))\b`, `^(skip|pending)($| ["']|\(["')])`)
	// These are harmless in a new test, and take the teeth out of an old one.
	conditional = anyOf(`\b(skipif|skipIf|skipUnless|runIf|importorskip|assume(True|False|That))\b`, `@(Disabled|Enabled)(On|If|For)`, `^//(go:build| \+build) `, `#\[cfg_attr\(.*ignore`, `#\[should_panic`,
		`^except( \(?(AssertionError|Exception|BaseException)\b.*)?:`, `\bsuppress\((AssertionError|Exception)`, `\bcatch\s*(\(.*\))?\s*\{\s*\}`, `^(if|while)[ (]+(false|False|0)\b`, `^(sys\.|os\.|process\.)?[eE]xit[ (]0`, `^set \+e`)
	condition   = anyOf(`^(\} )?(if|elif|else|case|default|except|unless|catch)\b`, `\b(if|unless) `)
	earlyReturn = anyOf(`^(if\b.*[ :{)])?return( nil| None| Ok\(\(\)\))?;?( ?\})?$`)

	assertion = anyOf(`(^|[^\w.])(debug_)?assert(_eq|_ne|_matches)?\b`, `\b(self|this|t|Assert|Assertions)(\.|->|::)(assert|fail)\w*\(`, `\b(assert|refute)_?[A-Za-z]\w*[ (!]`, `(^|[^\w.])(expect|Expect|refute)(\.soft)?\s*[({]`,
		`\b(require|Assert|assert)\.[A-Za-z]\w*\(`, `\bt\.(is|not|true|false|truthy|falsy|ok|equal|deepEqual|same|throws\w*|regex)\(`, `\.should\b`, `\bshould(Be|Equal)\b`, `\bpytest\.(raises|warns|fail)\(`,
		`\b(EXPECT|ASSERT)_\w+\(`, `\b(REQUIRE|CHECK)\w*\(`, `\bXCTAssert\w*\(`, `#expect\(`, `\braise AssertionError`, `^(strictEqual|deepStrictEqual|deepEqual|equal|ok|is|is_deeply)\(`,
		`\.Should\w*\(|\| *Should -`, `\bis_expected\.`, `\b(TEST_ASSERT|BOOST_(CHECK|REQUIRE|TEST))\w*\(`, `^(is|isnt|ok|like|is_deeply) [^=]`, `^\(is \(`, `^@test(_throws)? [^"']`, `\btesting\.expect\w*\(`,
		`^(s|suite)\.(Require\(\)\.)?(Not)?(Equal\w*|True|False|Nil|Len|Contains|Empty|(No)?Error\w*)\(`)
	shellAssertion = anyOf(`^(! )?(\[\[? |test |grep -\w*q|diff |cmp )`, `\|\s*grep -\w*q`, `\|\|\s*(\{.*)?(exit [1-9]|fail\b|die\b)`)
	goFailure      = anyOf(`\b(t|b|tb)\.(Error|Fatal|Fail)(f|Now)?\(`)
	helperCall     = anyOf(`^(await |self\.|\w+\.)?_?(check|verify|expect|ensure|want|must)\w*\(`, `^[\w.]+\(t, `)
	tableRow       = anyOf(`^("[^"]*": *)?[{(\[].*,.*[})\]],$`, `^(name|desc): +".*",$`, `^(pytest\.param\(|\[(InlineData|TestCase)\(|#\[case)`)

	// These three see a statement without its spaces, and with double quotes only.
	cannotFail = anyOf(`^assert!?\(?(True|true|1)\)?(,".*)?$`, `^assert.*(orTrue|\|\|true)\b`, `^(self\.)?assert\.?(True|ok)\((t,)?(True|true|1)\)$`, `^expect\((true|1)\)`, `^if\(?false\b`, `&&false\{?$`, `\|\|(true|:)$`)
	sameTwice  = anyOf(`^assert(.+)==(.+)$`, `^expect\((.+)\)\.to(?:Be|Equal|StrictEqual)\((.+)\)$`, `^[\w.]*[eE]q(?:uals?)?!?\((?:t,)?([^,]+),([^,]+)\)$`)
	isExact    = anyOf(`[^!]==`, `(?i)equal|_eq\b|(\b|\.to)eql?\(|same\(|\.is\(|-eq`, `\.(toBe(Null|Undefined)?|Be)\(`, `toHaveLength|Snapshot|CalledWith|CalledTimes|called_(once_)?with|toThrow\w*\([^)]|match=|RaisesRegex`, `is(None|True|False)$`, `assertIs(None)?\(`, `^\[.*[^!]=`)
	isInexact  = anyOf(`(?i)not_?(strict|deep)*_?(equal|same)|\.not\.|almost|approx|OrEqual|(Greater|Less)Equal|expect\.any|Containing\(|\bANY\b|Exception\)`)
	goExact    = anyOf(`!=`, `![\w.]*Equal`, `Diff\(`, `!errors\.Is`)
	lastCommas = strings.NewReplacer(",)", ")", ",]", "]", ",}", "}")
	layout     = strings.NewReplacer(" ", "", "\t", "", "\n", "", "\r", "", "'", `"`, ";", "")
)

func collected(file string) bool { return testName.in(file) && !passedOver.in(file) }

// holdsTests is also true for helpers, and for the languages that keep tests beside the code.
func holdsTests(v Version) bool {
	kind := extension(v.Path)
	return !passedOver.in(v.Path) && (testPath.in(v.Path) || testName.in(v.Path)) || (kind == "rs" || kind == "zig") && inlineTests.in(v.Text)
}

var inlineTests = anyOf(`#\[(cfg\(test\)|(\w+::)?test)\]`, `(?m)^test "`)

// uncommented gives a file's lines without comments: once whole, and once with blanks inside its
// strings, where words such as "skip" mean nothing. The two have the same length.
func uncommented(v Version) (whole, code []string) {
	tokens := slashTokens
	switch kind := extension(v.Path); {
	case slices.Contains(hashLanguages, kind):
		tokens = hashTokens
	case slices.Contains(dashLanguages, kind):
		tokens = dashTokens
	case strings.HasPrefix(kind, "clj"):
		tokens = lispTokens
	case !slices.Contains(slashLanguages, kind):
		return nil, nil
	}
	source := strings.TrimPrefix(v.Text, "\uFEFF")
	text, masked := []byte(source), []byte(source)
	blank := func(part []byte, with byte) {
		for i := range part {
			if part[i] != '\n' {
				part[i] = with
			}
		}
	}
	for _, at := range tokens().FindAllStringIndex(source, -1) {
		switch token := source[at[0]:at[1]]; {
		case token[0] == '\\', strings.HasPrefix(token, "//go:build "), strings.HasPrefix(token, "// +build "):
		case strings.ContainsAny(token[:1], "\"'`"):
			blank(masked[at[0]+1:at[1]-1], '_')
		default:
			blank(text[at[0]:at[1]], ' ')
			blank(masked[at[0]:at[1]], ' ')
		}
	}
	whole, code = strings.Split(string(text), "\n"), strings.Split(string(masked), "\n")
	for i := range whole {
		whole[i], code[i] = strings.TrimRight(whole[i], " \t\r"), strings.TrimRight(code[i], " \t\r")
	}
	return whole, code
}

// suite reads the marks of one version of a file.
type suite struct {
	file         string
	whole, code  []string
	marks        []mark
	test         string
	testIndent   int
	inPlainClass bool // in which Python's runners look for no cases
	attributed   bool // an attribute has said that the next function is a case
}

func marksOf(v Version) []mark {
	if !holdsTests(v) {
		return nil
	}
	s := suite{file: v.Path}
	s.whole, s.code = uncommented(v)
	first := 0
	if !testPath.in(v.Path) { // what comes before a file's own tests is the program
		first = max(0, slices.IndexFunc(s.code, inlineTests.in))
	}
	for i := first; i < len(s.code); i++ {
		if code := strings.TrimSpace(s.code[i]); strings.Trim(code, "_") != "" {
			s.noteCase(i, code)
			s.noteSkip(i, code)
			i = s.noteAssertion(i, code)
		}
	}
	return s.marks
}

func (s *suite) add(kind markKind, i int, text string) {
	s.marks = append(s.marks, mark{s.file, s.test, kind, lastCommas.Replace(layout.Replace(text)), i + 1})
}

func (s *suite) noteCase(i int, code string) {
	indent := len(s.code[i]) - len(strings.TrimLeft(s.code[i], " \t"))
	line := strings.TrimSpace(s.whole[i])
	if strings.HasSuffix(code, "(") && i+1 < len(s.whole) { // a formatter has put the name on a line of its own
		line += strings.TrimSpace(s.whole[i+1])
	}
	if indent == 0 && extension(s.file) == "py" {
		s.inPlainClass = plainClass.in(code) && !strings.HasPrefix(code, "class Test")
	}
	start := caseStart
	if s.attributed = s.attributed || caseAttribute.in(code); s.attributed {
		start = functionName
		if strings.ContainsAny(code[:1], "@#[") && !strings.HasSuffix(code, "{") && !strings.HasSuffix(code, "}") {
			return
		}
	}
	m := start().FindStringSubmatch(line)
	switch {
	case m != nil && code[0] != '_' && !s.inPlainClass && !slices.Contains(m, "TestMain"):
		s.test, s.testIndent, s.attributed = m[1+slices.IndexFunc(m[1:], func(group string) bool { return group != "" })], indent, false
		// Decorators, and the rows that they list, come before their case.
		for j := len(s.marks) - 1; j >= 0 && s.marks[j].test == "" && s.marks[j].kind <= row && s.decorates(s.marks[j].line, i); j-- {
			s.marks[j].test = s.test
		}
		s.add(testCase, i, s.test)
	case indent <= s.testIndent && (otherFunction.in(code) || strings.ContainsAny(code[:1], "@#[")):
		s.test = ""
	}
}

func (s *suite) decorates(from, to int) bool { return !slices.Contains(s.code[min(from, to):to], "") }

func (s *suite) noteSkip(i int, code string) {
	switch {
	case skipMarker.in(code):
		s.add(skip, i, skipMarker().FindString(code))
	case skipCall.in(code) && !condition.in(code) && !condition.in(s.above(i)):
		s.add(skip, i, skipCall().FindString(code))
	case skipCall.in(code):
		s.add(maybeSkip, i, skipCall().FindString(code))
	case conditional.in(code):
		s.add(maybeSkip, i, s.whole[i])
	case s.test != "" && earlyReturn.in(code) && s.leavesCase(i):
		s.add(maybeSkip, i, "return")
	}
}

// leavesCase is whether a return belongs to the case itself, and not to a function inside it or to a failure.
func (s *suite) leavesCase(i int) bool {
	indent := func(j int) int { return len(s.code[j]) - len(strings.TrimLeft(s.code[j], " \t")) }
	if goFailure.in(s.above(i)) {
		return false
	}
	for j := i - 1; j >= 0; j-- {
		if code := strings.TrimSpace(s.code[j]); code != "" && indent(j) < indent(i) {
			if !condition.in(code) {
				return indent(j) == s.testIndent
			}
			i = j
		}
	}
	return false
}

// above is the code of the last line before i that has any.
func (s *suite) above(i int) string {
	for i--; i >= 0; i-- {
		if code := strings.TrimSpace(s.code[i]); code != "" {
			return code
		}
	}
	return ""
}

// noteAssertion gives the last line of the statement that it has read.
func (s *suite) noteAssertion(i int, code string) int {
	kind := extension(s.file)
	switch {
	case kind == "go" && goFailure.in(code):
		s.noteGoFailure(i)
	case assertion.in(code) && !otherFunction.in(code) && !strings.Contains(code, "import ") && !strings.Contains(code, "require("),
		(kind == "sh" || kind == "bash" || kind == "bats") && shellAssertion.in(code):
		last := s.endOfStatement(i)
		statement := strings.Join(s.whole[i:last+1], "")
		if at := assertion().FindStringIndex(s.code[i]); at != nil && s.marks != nil && s.marks[len(s.marks)-1].line == i+1 { // a case on one line
			statement = strings.TrimLeft(statement[at[0]:], "{( ")
		}
		s.add(loose, i, statement)
		m := &s.marks[len(s.marks)-1]
		m.kind = strength(m.text)
		return last
	case helperCall.in(code):
		s.add(delegated, i, s.whole[i])
	case tableRow.in(code):
		s.add(row, i, s.whole[i])
	}
	return i
}

// noteGoFailure takes the condition that leads to t.Error for the assertion.
func (s *suite) noteGoFailure(i int) {
	j := i
	for j > max(0, i-6) && !condition.in(strings.TrimSpace(s.code[j])) {
		j--
	}
	if !condition.in(strings.TrimSpace(s.code[j])) {
		j = i
	}
	line := s.whole[j]
	if end := goFailure().FindStringIndex(s.code[j]); end != nil && condition.in(strings.TrimSpace(s.code[j])) {
		line = line[:end[0]]
	}
	test := layout.Replace(line[strings.LastIndex(s.code[j][:len(line)], ";")+1:])
	switch {
	case cannotFail.in(test):
		s.add(vacuous, j, line)
	case strings.TrimPrefix(test, "if") == "err!=nil{":
		s.add(guard, j, line)
	case goExact.in(strings.ReplaceAll(test, "err!=nil", "")):
		s.add(exact, j, line)
	default:
		s.add(loose, j, line)
	}
}

func (s *suite) endOfStatement(i int) int {
	open := 0
	for j := i; j < min(len(s.code), i+40); j++ {
		open += strings.Count(s.code[j], "(") + strings.Count(s.code[j], "[") - strings.Count(s.code[j], ")") - strings.Count(s.code[j], "]")
		if open <= 0 && (j+1 == len(s.code) || !strings.HasPrefix(strings.TrimSpace(s.code[j+1]), ".")) {
			return j
		}
	}
	return i
}

func strength(text string) markKind {
	sides := slices.DeleteFunc(sameTwice().FindStringSubmatch(text), func(group string) bool { return group == "" })
	switch {
	case cannotFail.in(text), len(sides) == 3 && sides[1] == sides[2]:
		return vacuous
	case isExact.in(text) && !isInexact.in(text):
		return exact
	}
	return loose
}
