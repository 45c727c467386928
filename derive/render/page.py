"""A self-contained HTML page: no script, and nothing to fetch."""

from importlib.resources import files

from derive.render.mathml import text


def style() -> str:
    return f"<style>\n{files('derive.render').joinpath('page.css').read_text('utf-8')}</style>"


def page(title: str, body: str, kind: str = "report") -> str:
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{text(title)}</title>
{style()}
</head>
<body class="derive {kind}">
{body}
</body>
</html>
"""
