//! How tests are written, a row for each language. Lists are separated by `|`.
//!
//! A mark is looked for at the start of a line, and does not end in the middle of a word.

use std::path::Path;

use crate::text::{listed, wildcard};

pub struct Language {
    extensions: &'static str,
    /// Patterns for the name of a test file, or with a `/` for a folder above it.
    files: &'static str,
    pub line_comment: &'static str,
    /// What opens and closes a string, the longest first.
    pub quotes: &'static [&'static str],
    /// A line that starts so opens a case. Its name is the string that follows, or else the word.
    pub cases: &'static str,
    /// An annotation that makes the function under it a case.
    pub annotations: &'static str,
    /// A line that starts so opens a group of cases.
    pub groups: &'static str,
    /// Above a case or a group, or as its first line, this skips it.
    pub skips: &'static str,
    /// As a statement under no condition, this skips the case, the group or the file that holds it.
    pub skipping_calls: &'static str,
    /// This switches off all the other cases.
    pub only: &'static str,
    /// Patterns for the word that makes an assertion. One that starts with a dot is a method.
    pub assertions: &'static str,
}

const LANGUAGES: &[Language] = &[
    Language {
        extensions: "py",
        files: "test*.py|*_test.py|*_tests.py",
        line_comment: "#",
        quotes: &["\"\"\"", "'''", "\"", "'"],
        cases: "def test|async def test",
        annotations: "",
        groups: "class",
        skips: "@pytest.mark.skip|@mark.skip|@unittest.skip|@skip|@pytest.mark.skipif(True|@unittest.skipIf(True|\
            @unittest.skipUnless(False|@unittest.expectedFailure|@pytest.mark.xfail$|@pytest.mark.xfail(reason",
        skipping_calls: "pytest.skip(|pytest.xfail(|self.skipTest(|raise unittest.SkipTest|raise SkipTest|\
            pytestmark = pytest.mark.skip|pytestmark = [pytest.mark.skip|__test__ = False|return$",
        only: "",
        assertions: "assert*|_assert*|.assert*|.raises|.warns|.deprecated_call|.fail",
    },
    Language {
        extensions: "js jsx mjs cjs ts tsx mts cts",
        files: "*.test.*|*.spec.*|*_test.*|*.cy.*|test.*|test-*|test/|tests/|__tests__/|spec/",
        line_comment: "//",
        quotes: &["\"", "'", "`"],
        cases: "it(|test(|specify(|xit(|xtest(|fit(|it.skip|it.only|it.todo|it.each|it.concurrent|it.skipIf|it.runIf|\
            it.failing|test.skip|test.only|test.todo|test.each|test.concurrent|test.serial|test.skipIf|test.runIf|\
            test.failing|test.fixme|Deno.test(|Deno.test.ignore(|Deno.test.only(",
        annotations: "",
        groups: "describe|context|suite|xdescribe|fdescribe|test.describe",
        skips: "xit(|xtest(|xdescribe(|it.skip|it.todo|it.failing|test.skip|test.todo|test.failing|test.fixme|\
            describe.skip|context.skip|suite.skip|test.describe.skip|Deno.test.ignore(",
        skipping_calls: "this.skip()|t.skip(|ctx.skip()|test.skip()|test.fixme()|pending(|return$|return;",
        only: "fit(|fdescribe(|it.only|test.only|describe.only|context.only|suite.only|test.describe.only|Deno.test.only(",
        assertions: "assert*|expect|expectTypeOf|.expect|.should|should*|.assert*|.is|.deepEqual|.equal|.strictEqual|\
            .deepStrictEqual|.ok|.throws|.true|.false|.truthy|.falsy",
    },
    Language {
        extensions: "rs",
        files: "*",
        line_comment: "//",
        quotes: &["\""],
        cases: "",
        annotations: "#[test]|#[tokio::test|#[async_std::test|#[actix_web::test|#[sqlx::test|#[rstest|#[test_case",
        groups: "mod",
        skips: "#[ignore|#[cfg(any())]|#[cfg(false)]",
        skipping_calls: "return;",
        only: "",
        assertions: "assert*|prop_assert*|.assert*|should_panic",
    },
    Language {
        extensions: "go",
        files: "*_test.go",
        line_comment: "//",
        quotes: &["\"", "'", "`"],
        cases: "func Test|func Fuzz",
        annotations: "",
        groups: "",
        skips: "",
        skipping_calls: "t.Skip(|t.Skipf(|t.SkipNow(|return$",
        only: "",
        assertions: "assert*|require*|Expect|.Errorf|.Fatal|.Fatalf|t.Error|.Fail|.FailNow",
    },
    Language {
        extensions: "java",
        files: "*Test*.java|*IT.java|test/",
        line_comment: "//",
        quotes: &["\"\"\"", "\"", "'"],
        cases: "public void test",
        annotations: "@Test|@ParameterizedTest|@RepeatedTest|@TestFactory",
        groups: "class|public class|final class|public final class|static class",
        skips: "@Disabled|@Ignore|@Test(enabled = false|@Test(enabled=false",
        skipping_calls: "assumeTrue(false|Assumptions.assumeTrue(false|Assume.assumeTrue(false",
        only: "",
        assertions: "assert*|.assert*|verify*|.verify*|.andExpect|fail",
    },
    Language {
        extensions: "rb",
        files: "*_spec.rb|*_test.rb|test_*.rb|spec_*.rb",
        line_comment: "#",
        quotes: &["\"", "'"],
        cases: "def test|it|xit|fit|specify|xspecify|scenario|xscenario|test",
        annotations: "",
        groups: "class|describe|xdescribe|fdescribe|context|xcontext|fcontext|RSpec.describe|RSpec.xdescribe",
        skips: "xit|xspecify|xscenario|xdescribe|xcontext|RSpec.xdescribe",
        skipping_calls: "skip|pending|omit",
        only: "fit|fdescribe|fcontext",
        assertions: "assert*|refute*|expect|is_expected|.should|.should_not|.must_*|.wont_*",
    },
    Language {
        extensions: "cs",
        files: "*Test*.cs|*Spec*.cs|*Facts.cs|test/|tests/|*.Tests/",
        line_comment: "//",
        quotes: &["\"\"\"", "\"", "'"],
        cases: "",
        annotations: "[Fact|[Theory|[Test|[TestCase|[TestMethod|[DataTestMethod",
        groups: "class|public class|internal class|public sealed class",
        skips: "[Ignore|[Explicit|[Fact(Skip|[Theory(Skip|[Test, Ignore|[TestMethod, Ignore",
        skipping_calls: "Assert.Ignore(|Assert.Inconclusive(|Assert.Skip(",
        only: "",
        assertions: "*Assert|.Should*|.Verify",
    },
];

/// The language of a file that may hold tests. `path` starts at the top of the workspace.
pub fn of_test_file(path: &Path) -> Option<&'static Language> {
    let extension = path.extension()?.to_str()?;
    let language = LANGUAGES.iter().find(|language| listed(language.extensions, extension))?;
    let folders: Vec<&str> = path.parent()?.iter().filter_map(|folder| folder.to_str()).collect();
    let name = path.file_name()?.to_str()?;
    let fits = |pattern: &str| match pattern.strip_suffix('/') {
        Some(pattern) => folders.iter().any(|folder| wildcard(pattern, folder)),
        None => wildcard(pattern, name),
    };
    let is_foreign =
        folders.iter().any(|folder| listed("node_modules vendor site-packages third_party", folder));
    (!is_foreign && language.files.split('|').any(fits)).then_some(language)
}

pub fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Whether a line starts with one of these marks. A `$` at the end of one stands for the end of the line.
pub fn starts_with_mark(line: &str, marks: &str) -> bool {
    marks.split('|').filter(|mark| !mark.is_empty()).any(|mark| match mark.strip_suffix('$') {
        Some(whole) => line == whole,
        None => line.strip_prefix(mark).is_some_and(|rest| {
            // `def test` and `func Test` are how names start.
            let is_start_of_name = mark.contains(' ') && mark.to_ascii_lowercase().ends_with("test");
            is_start_of_name || !mark.ends_with(is_in_word) || !rest.starts_with(is_in_word)
        }),
    })
}
