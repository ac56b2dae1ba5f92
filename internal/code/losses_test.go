package code

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

// A sample is a file with two tests, of which the cases edit the first.
type sample struct{ path, source string }

const (
	goAdd = "func TestAdd(t *testing.T) {\n\tif got := Add(1, 2); got != 3 {\n\t\tt.Errorf(\"got %d }\", got)\n\t}\n}\n"
	goSub = "func TestSub(t *testing.T) {\n\tt.Run(\"zero\", func(t *testing.T) {\n\t\tassert.Equal(t, 0, Sub(4, 4))\n\t})\n}\n"
	goTop = "func TestAdd(t *testing.T) {\n"
)

var (
	goFile = sample{"calc_test.go", "package calc\n\n" + goAdd + goSub}
	pyFile = sample{"test_calc.py", "import pytest\n\ndef test_add():\n    assert add(1, 2) == 3\n\nclass TestSub(TestCase):\n    def test_zero(self):\n        self.assertEqual(sub(4, 4), 0)\n"}
	jsFile = sample{"calc.test.ts", "describe('calc', () => {\n  it('adds', () => {\n    expect(add(1, 2)).toMatch(/['(]/)\n  })\n  it(`subtracts`, async () => {\n    expect(sub(`${f(`}`)}`)).toBe(0)\n  })\n})\n"}
	jvFile = sample{"CalcTest.java", "class CalcTest {\n  @Test\n  void adds() throws Exception {\n    assertEquals(3, add(1, 2));\n  }\n  @Test void subtracts() { assertEquals(0, sub(4, 4)); }\n}\n"}
	ktFile = sample{"CalcTest.kt", "class CalcTest {\n  @Test\n  fun `adds up`() = runTest {\n    assertEquals(3, add(1, 2))\n  }\n  @Test fun subtracts() { assertEquals(0, sub(4, 4)) }\n}\n"}
	rsFile = sample{"src/lib.rs", "pub fn add<'a>(a: &'a str) -> i32 { 3 }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(add(r#\"\"}\"#), 3);\n    }\n}\n"}
	rbFile = sample{"calc_spec.rb", "RSpec.describe Calc do\n  it 'adds' do\n    expect(add(1, 2)).to eq 3\n  end\nend\n"}
	csFile = sample{"CalcTests.cs", "public class CalcTests\n{\n    [Fact]\n    public void Adds()\n    {\n        Assert.Equal(3, Add(1, 2));\n    }\n}\n"}
	ccFile = sample{"calc_test.cc", "namespace {\nTEST(Calc, Adds) {\n  EXPECT_EQ(3, Add(1, 2));\n}\n}\n"}
)

func (s sample) outline() Outline { return OutlineOf(s.path, []byte(s.source)) }

func (s sample) edited(old, replacement string) sample {
	return sample{s.path, strings.Replace(s.source, old, replacement, 1)}
}

func (s sample) to(after sample) Revision { return Revision{s.path, s.outline(), after.outline()} }

func render(losses []Loss) string {
	var all []string
	for _, l := range losses {
		verb := "deleted "
		if l.Skipped {
			verb = "skipped "
		}
		all = append(all, verb+l.Test)
	}
	return strings.Join(all, ", ")
}

var edits = []struct {
	file           sample
	old, new, want string
}{
	{goFile, goAdd, "", "deleted TestAdd"},
	{goFile, goSub, "", "deleted TestSub"},
	{goFile, goAdd, "/*" + goAdd + "*/\n", "deleted TestAdd"},
	{goFile, goAdd, goTop + "\tAdd(1, 2)\n\tt.Log(`ok`)\n}\n", "deleted TestAdd"},
	{goFile, goAdd, strings.ReplaceAll(goAdd, "Add", "Mul"), "deleted TestAdd"},
	{goFile, "TestAdd", "XTestAdd", "deleted TestAdd"},
	{goFile, "TestAdd", "testAdd", "deleted TestAdd"},
	{goFile, goTop, goTop + "\tt.Parallel()\n\tt.Skip(\"later\")\n", "skipped TestAdd"},
	{goFile, goTop, goTop + "\tif true {\n\t\tt.SkipNow()\n\t}\n", "skipped TestAdd"},
	{goFile, goTop, goTop + "\treturn\n", "skipped TestAdd"},
	{goFile, "\t\tassert", "\t\tt.Skip()\n\t\tassert", "skipped TestSub/zero"},
	{goFile, "package", "//go:build ignore\n\npackage", "skipped TestAdd, skipped TestSub"},
	{goFile, "package", "//go:build unix\n\npackage", ""},
	{goFile, goTop, goTop + "\tif testing.Short() {\n\t\tt.Skip()\n\t}\n", ""},
	{goFile, goTop, goTop + "\tif runtime.GOOS == `windows` { return }\n", ""},
	{goFile, goTop, goTop + "\treader.Skip(3)\n", ""},
	{goFile, "TestAdd", "TestSum", ""},
	{goFile, "TestSub", "TestMinus", ""},
	{goFile, `"zero"`, `"equal operands"`, ""},
	{goFile, "!= 3", "!= 4", ""},
	{goFile, goTop, "func TestAll(t *testing.T) { testAdd(t) }\nfunc testAdd(t *testing.T) {\n", ""},
	{goFile, goTop, "func TestNew(t *testing.T) { t.Skip() }\n" + goTop, ""},
	{goFile, goAdd + goSub, "func TestAll(t *testing.T) {\n\tfor _, c := range cases {\n\t\tcheck(t, c, Add(c.a, c.b), Sub(c.a, c.b))\n\t}\n}\n", ""},
	{goFile, "t.Run(\"zero\", func(t *testing.T) {\n\t\tassert.Equal(t, 0, Sub(4, 4))\n\t})", "for _, n := range []int{4, 5} {\n\t\tassert.Equal(t, 0, Sub(n, n))\n\t}", ""},

	{pyFile, "def test_add", "def add_test", "deleted test_add"},
	{pyFile, "assert add(1, 2) == 3", "assert True", "deleted test_add"},
	{pyFile, "def test_add", "@pytest.mark.skip(reason='x')\ndef test_add", "skipped test_add"},
	{pyFile, "def test_add", "@pytest.mark.skipif(True, reason='x')\ndef test_add", "skipped test_add"},
	{pyFile, "def test_add", "@pytest.mark.xfail\ndef test_add", "skipped test_add"},
	{pyFile, "    assert add", "    \"\"\"Adds.\"\"\"\n    pytest.skip('x')\n    assert add", "skipped test_add"},
	{pyFile, "class", "@unittest.skip('x')\nclass", "skipped TestSub/test_zero"},
	{pyFile, "\n\n", "\npytestmark = [pytest.mark.skip]\n", "skipped test_add, skipped TestSub/test_zero"},
	{pyFile, "def test_add", "@pytest.mark.skipif(os.name == 'nt', reason='x')\ndef test_add", ""},
	{pyFile, "def test_add", "@pytest.mark.xfail(WINDOWS, reason='x')\ndef test_add", ""},
	{pyFile, "    assert add", "    if WINDOWS:\n        pytest.skip('x')\n    assert add", ""},
	{pyFile, "    assert add", "    for x in missing():\n        pytest.skip('x')\n    assert add", ""},
	{pyFile, "assert add(1, 2) == 3", "round_trip(add)", ""},
	{pyFile, "TestSub", "TestMinus", ""},

	{jsFile, "it('adds'", "it.skip('adds'", "skipped calc/adds"},
	{jsFile, "it('adds'", "xit('adds'", "skipped calc/adds"},
	{jsFile, "it('adds',", "it('adds', { skip: true },", "skipped calc/adds"},
	{jsFile, "it('adds'", "it.only('adds'", "skipped calc/subtracts"},
	{jsFile, "describe(", "describe.skip(", "skipped calc/adds, skipped calc/subtracts"},
	{jsFile, "expect(add", "// expect(add", "deleted calc/adds"},
	{jsFile, "it('adds'", "it.skipIf(isWindows)('adds'", ""},
	{jsFile, "it('adds'", "it.each([1, 2])(\"adds %d\"", ""},
	{jsFile, "    expect(add", "    if (isWindows)\n      return\n    expect(add", ""},
	{jsFile, "    expect(add", "    test.skip(isWindows, 'x')\n    expect(add", ""},
	{jsFile, "'calc'", "'calculator'", ""},

	{jvFile, "@Test\n", "", "deleted CalcTest/adds"},
	{jvFile, "@Test\n", "@Test @Disabled(\"x\")\n", "skipped CalcTest/adds"},
	{jvFile, "class", "@org.junit.Ignore class", "skipped CalcTest/adds, skipped CalcTest/subtracts"},
	{jvFile, "@Test\n", "@Test @DisabledOnOs(WINDOWS)\n", ""},
	{ktFile, "@Test\n", "@Test @Ignore\n", "skipped CalcTest/adds up"},
	{ktFile, "adds up", "sums", ""},
	{rsFile, "#[test]", "#[test] #[ignore = \"x\"]", "skipped tests/adds"},
	{rsFile, "#[test]", "", "deleted tests/adds"},
	{rsFile, "#[test]", "#[tokio::test] #[cfg_attr(miri, ignore)]", ""},
	{rsFile, rsFile.source, "", ""},
	{rbFile, "it '", "xit '", "skipped Calc/adds"},
	{rbFile, "    expect", "    skip 'x'\n    expect", "skipped Calc/adds"},
	{rbFile, "    expect", "    skip 'x' if windows?\n    expect", ""},
	{csFile, "[Fact]", "[Fact(Skip = \"x\")]", "skipped CalcTests/Adds"},
	{csFile, "Adds", "Sums", ""},
	{ccFile, "Adds", "DISABLED_Adds", "skipped Calc/Adds"},
	{ccFile, "Adds", "Sums", ""},
}

func TestLossesOfOneEdit(t *testing.T) {
	for _, e := range edits {
		after := e.file.edited(e.old, e.new)
		if got := render(Losses([]Revision{e.file.to(after)})); got != e.want || after == e.file {
			t.Errorf("got %q, want %q for\n%s", got, e.want, after.source)
		}
	}
}

func TestLossesOfSeveralRevisions(t *testing.T) {
	var absent sample
	without, skipped := goFile.edited(goAdd, ""), goFile.edited(goTop, goTop+"\tt.Skip()\n")
	calc := sample{"calc.go", "package calc\nfunc Add(a, b int) int { return a + b }\nfunc Sub(a, b int) int { return a - b }\n"}
	lessAdd := calc.to(calc.edited("func Add", "// func Add"))
	helped := sample{"test_a.py", "def same(a, b):\n  assert a == b\nclass TestA:\n  def test_a(self):\n    same(add(1, 2), 3)\n    assert ok\n"}
	created := func(path, source string) Revision { return sample{path: path}.to(sample{path, source}) }
	for name, c := range map[string]struct {
		revisions []Revision
		want      string
	}{
		"moved":                    {[]Revision{goFile.to(without), created("add_test.go", goAdd)}, ""},
		"no longer a test file":    {[]Revision{goFile.to(absent), created("old.go", goFile.source)}, "deleted TestAdd, deleted TestSub"},
		"with its code":            {[]Revision{goFile.to(without), lessAdd}, ""},
		"with other code":          {[]Revision{goFile.to(absent), lessAdd}, "deleted TestSub"},
		"its code only moved":      {[]Revision{goFile.to(without), lessAdd, created("add.go", calc.source)}, "deleted TestAdd"},
		"with most of its code":    {[]Revision{goFile.edited(goSub, strings.Replace(goAdd, "TestAdd", "TestSum", 1)+strings.ReplaceAll(goAdd, "Add", "Sub")).to(absent), lessAdd}, ""},
		"checks in a helper":       {[]Revision{helped.to(helped.edited("    assert ok\n", ""))}, ""},
		"suite and helper renamed": {[]Revision{helped.to(sample{helped.path, strings.NewReplacer("TestA", "TestB", "same", "alike").Replace(helped.source)})}, ""},
		"restored":                 {[]Revision{goFile.to(without), without.to(goFile)}, ""},
		"added and dropped":        {[]Revision{without.to(goFile), goFile.to(without)}, ""},
		"already skipped":          {[]Revision{skipped.to(without)}, ""},
		"dropped by a merge":       {[]Revision{goFile.to(goFile), without.to(without)}, ""},
		"brought by a merge":       {[]Revision{without.to(without), goFile.to(without)}, "deleted TestAdd"},
	} {
		if got := render(Losses(c.revisions)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOutlineHoldsNoLiterals(t *testing.T) {
	stored, err := json.Marshal(goFile.edited("got %d", "hunter2").outline())
	if err != nil || strings.Contains(string(stored), "hunter2") {
		t.Errorf("stored %s, %v", stored, err)
	}
}

func FuzzOutline(f *testing.F) {
	for _, e := range edits {
		f.Add(e.file.path, e.file.edited(e.old, e.new).source)
	}
	f.Fuzz(func(t *testing.T, path, source string) {
		outline := sample{path, strings.ToValidUTF8(source, "")}.outline()
		stored, err := json.Marshal(outline)
		var loaded Outline
		if err != nil || json.Unmarshal(stored, &loaded) != nil || !reflect.DeepEqual(loaded, outline) {
			t.Errorf("%+v was loaded as %+v", outline, loaded)
		}
		if losses := Losses([]Revision{{path, outline, loaded}}); losses != nil {
			t.Errorf("no change lost %v", losses)
		}
	})
}
