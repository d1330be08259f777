"""Joining modules into one script."""

import pytest

from source_monitor_api.bundling import bundle

MODULES = {
    "core/main.js": 'import page from "../pages/a.js";\nimport * as b from "./b.js";\nwindow.got = [page(), b.name];',
    "pages/a.js": 'import {\n  Box,\n  name as other,\n} from "../core/b.js";\nconst name = "$1 a";\n'
    "export default function page() { return [name, other, new Box().runs]; }",
    "core/b.js": 'window.runs = (window.runs ?? 0) + 1;\nexport const name = "b";\nexport class Box { runs = runs; }',
    "core/unused.js": "throw new Error();",
}


def test_each_imported_module_runs_once_and_keeps_its_own_names(browser):
    with browser.new_context() as context:
        page = context.new_page()
        page.add_script_tag(content=bundle(MODULES, "core/main.js"))
        assert page.evaluate("got") == [["$1 a", "b", 1], "b"]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("export let count = 0;", "export let count"),
        ("export { a };", "export { a }"),
        ('await import("./b.js");', "import"),
        ('import { a } from "./missing.js";', "core/missing.js"),
        ('import { a } from "./main.js";', "cycle"),
    ],
)
def test_what_would_change_its_meaning_is_refused(text, named):
    with pytest.raises(ValueError, match=named):
        bundle(MODULES | {"core/b.js": text}, "core/main.js")
