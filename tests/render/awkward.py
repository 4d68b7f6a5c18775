"""Names that HTML, Jinja, Markdown, rich or Matplotlib would read as markup."""

TITLE = "</title><u>Q3</u> & {{ title }}"
LABELS = {
    "A": "<script>alert(1)</script>",
    "B": "$5 to $10 {{ 7*7 }}",
    "C": "[red]**Lapsed**[/red] shoppers | who 購入 only in the seasonal sales",
}
COLUMNS = {
    "recency": "<img src=x> days",
    "frequency": "[bold]_visits_[/bold] {% raw %}",
    "spend": r"$\frac$ &amp; `spend`",
    "churned": "[left](us) :smile:",
}
LEVELS = {"A": "<b>north</b>", "B": "$x^2$ {south}", "C": "# [/west] ~~now~~"}
EVERYTHING = [*LABELS.values(), *COLUMNS.values(), *LEVELS.values()]
