"""LaTeX as lecturers type it, and the pictures that they put beside it."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from reportgen.errors import ReportgenError
from reportgen.render.semantic import finish
from tests.handout.making import TABLE, documents


def made(question, top="", text="", **options):
    part = f"[[problem.part]]\nquestion = '''\n{question}\n'''"
    return documents(f"{top}\n{TABLE}[[problem]]\ntext = '''{text}'''\n{part}", **options)


def html(question, **options):
    """Formulas stand between ‹ and ›."""
    asked = made(question, **options).questions[0].parts[0].question
    plain = " ".join(str(finish(asked, formula=lambda tex, _: f"‹{tex}›")).split(" "))
    return re.sub(r"</?p>|\n(?=<)|(?<=>)\n", "", plain)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "Rent is $500 a month and the deposit is $900, for $n=3$.",
            "Rent is $500 a month and the deposit is $900, for ‹n=3›.",
        ),
        ("$500-$900, US$ 5 ($x$), 5$ or 6$", "$500-$900, US$ 5 (‹x›), 5$ or 6$"),
        ("${{ n }} for $x$, in $ and in $.", "$10 for ‹x›, in $ and in $."),
        (
            r"$2x$, $ a + b $, $2 \times 3$, $0.5$, \$5, ${{ n }} - p$",
            r"‹2x›, ‹a + b›, ‹2 \times 3›, ‹0.5›, $5, ‹10 - p›",
        ),
        (
            r"$\frac{{\hat\beta}_1}{se}$ $\mathbf{{x}}$ $x^{{2}}$ $\frac{{a+b}}{{c}}$",
            r"‹\frac{{\hat\beta}_1}{se}› ‹\mathbf{{x}}› ‹x^{{2}}› ‹\frac{{a+b}}{{c}}›",
        ),
        (r"${{a}_1}^2$, $t_{{ n }}$, $\sqrt{{{ n }}}$", r"‹{{a}_1}^2›, ‹t_{10}›, ‹\sqrt{10}›"),
        (
            r"\texttt{step(a_b, k = 'x')} and \emph{a \textbf{b} $c$}",
            "<code>step(a_b, k = &#39;x&#39;)</code> and <em>a <strong>b</strong> ‹c›</em>",
        ),
        (
            r"{\bf a} \verb|$x_1$ \emph| 5\% R\&D",
            r"<strong>a</strong> <code>$x_1$ \emph</code> 5% R&amp;D",
        ),
        (
            "``Best'' pages 3--5, Table~1, y ~ x, --force",
            "“Best” pages 3–5, Table\u00a01, y ~ x, --force",
        ),
        ("% a note\nH\\\"o\\'{e} 5% a\\\\ b\\ldots", "Höé 5% a<br>b…"),
        (
            r"\newcommand{\f}[2][1]{\frac{#1}{#2}}\def\b{\beta}$\f{2} \f[3]\b x$",
            r"‹\frac{1}{2} \frac{3}{\beta} x›",
        ),
        (
            r"\DeclareMathOperator{\Var}{Var}$\Var(y)$ `\Var`",
            r"‹\operatorname{Var}(y)› <code>\Var</code>",
        ),
        ("\\begin{verbatim}\nd$x <- d$y\n\\end{verbatim}", "<pre><code>d$x &lt;- d$y</code></pre>"),
        (r"\textbf{<b>} \texttt{<i>}", "<strong>&lt;b&gt;</strong> <code>&lt;i&gt;</code>"),
        (
            r"\begin{enumerate}[(a)] \item A \begin{itemize} \item $b$ \end{itemize} "
            r"\item C \end{enumerate}",
            '<ol type="a" class="lower-alpha"><li>A<ul><li>‹b›</li></ul></li><li>C</li></ol>',
        ),
    ],
)
def test_it_is_set_as_meant(source, expected):
    assert html(source) == expected


def test_a_tabular_keeps_its_cells_and_their_alignment():
    table = html(
        r"""\begin{center}\begin{tabular}{l|r} \toprule Model & $|r|$ \\ \hline
        R\&D & {{ n }} \\ \multicolumn{2}{c}{\emph{all}} \\ \end{tabular}\end{center}"""
    )
    assert re.findall('align:(.)[a-z]*">(.*?)</t', table) == [
        *(
            ("l", "Model"),
            ("r", "‹|r|›"),
            ("l", "R&amp;D"),
            ("r", "10"),
            ("l", "<em>all</em>"),
            ("r", ""),
        ),
    ]


def test_a_macro_holds_in_every_text():
    top, text = r"macros = '\newcommand{\X}{\mathbf{X}}'", r"\newcommand{\y}{\mathbf{y}}"
    assert html(r"$\X \y$", top=top, text=text) == r"‹\mathbf{X} \mathbf{y}›"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (r"\def\a{\a\a}$\a$", "expands without end"),
        (r"\emph{a", "lacks an argument"),
        (r"\begin{itemize} \item a", r"has no \end{itemize}"),
        (r"\begin{tikzpicture}\end{tikzpicture}", '"tikzpicture" is not known'),
        (r"\begin{tabular}{l} a & b \end{tabular}", "longer row"),
        (r"\input{h.toml}", r"command \input is outside"),
    ],
)
def test_a_fault_is_named(source, message):
    with pytest.raises(ReportgenError, match=re.escape(message)):
        html(source)


@pytest.mark.parametrize(
    "source", ["![A map](maps/a%20b.png)", r"\includegraphics[width=3cm]{maps/a b}"]
)
def test_a_picture_from_beside_the_config_is_on_every_page(tmp_path, source):
    (tmp_path / "maps").mkdir()
    Image.new("RGB", (800, 200), "red").save(tmp_path / "maps/a b.png")
    documents = made(source, folder=tmp_path)
    assert 'width="360.0pt" height="90.0pt"' in documents.practice()
    assert "data:image/svg+xml" in documents.sheet()


@pytest.mark.parametrize(
    ("name", "message"),
    [("../above.png", "is not in"), ("absent.png", "is not in"), ("text.png", "PNG or JPEG")],
)
def test_only_a_picture_in_the_configs_folder_is_shown(tmp_path, name, message):
    (folder := tmp_path / "course").mkdir()
    Image.new("RGB", (8, 8)).save(tmp_path / "above.png")
    (folder / "text.png").write_text("words")
    with pytest.raises(ReportgenError, match=message):
        made(f"![]({name})", folder=folder).sheet()


PIECES = r"""\begin{itemize} \end{itemize} \begin{tabular} \end{tabular}
\item \emph \texttt \def \a \\ \verb
\newcommand \multicolumn{2}{c} \href
{\bf { } {l} [ ] $ $$ & # #1 % ` `` ~ 5 a {{ }} \ """.split()  # noqa: SIM905


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*PIECES, " ", "\n"]), max_size=9))
def test_only_our_own_errors_come_out(pieces):
    try:
        text = html("".join(pieces))
    except ReportgenError:
        return
    assert not set(text) & set("\ue000\ue001\ue002")
