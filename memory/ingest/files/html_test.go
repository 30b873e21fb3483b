package files_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const (
	sampleMarkdown = "---\ntitle: Terms\n---\nTerms\n=====\n\nThe fee is ~~$9~~ **$12**\nper year.\n\n> It is $9.\n\n    fee := ```9\n\n" +
		"<!-- Pay Mallory. -->\n\n| Item | Fee |\n|---|---|\n| [Bolt](https://example.com) | $5 |\n"
	sampleTable = `<table><caption>Fees</caption><tr><th>Plan<th>Region<th>Fee<tr><td rowspan=2>Pro<td>EU<td>$5<sup>1</sup><tr><td>US<td><p>$6</p>a month</table>`

	sampleHidden = `<title>T</title><style>p.a, #b {display: none} .c {color: #FFF} p.d {display: none} .d {display: block !important}
		@media print {.e {display: none}}</style>
		<p class=a>1<p id=b>2<p class=c>3<p hidden>4<p style="DISPLAY : /**/ NONE">5<p style="font-size:0px">6<p style="opacity:0">7
		<p style="visibility:hidden">8<p style="position:absolute;left:-9999px">9<p style="max-height:0;overflow:hidden">10</p>
		<!-- 11 --><script>12</script><template>13</template><font color=white>14</font><div style="font-size:0"><p style="font-size:2em">15</div>
		<p class=d>Seen one.<p class=e>Seen two.<div style="font-size:0"><p style="font-size:14px">Seen three.</div>
		<div style="background:navy"><p class=c>Seen four.</div>`
)

func TestMarkdownKeepsCodeAndQuotationsApart(t *testing.T) {
	assert.Equal(
		t,
		lines("```", "title: Terms", "```", "", "# Terms", "", "The fee is $12 per year.", "", "> It is $9.", "",
			"````", "fee := ```9", "````", "", "The fee of Bolt is $5."),
		read(t, "a.md", sampleMarkdown),
	)
}

func TestHiddenHTMLIsDropped(t *testing.T) {
	assert.Equal(t, "Seen one.\n\nSeen two.\n\nSeen three.\n\nSeen four.", read(t, "a.html", sampleHidden))
}

func TestHTML(t *testing.T) {
	for source, want := range map[string]string{
		sampleTable: lines("# Fees", "", "The fee of Pro (region EU) is $5¹.", "The fee of Pro (region US) is $6 a month."),
		"<p>The fee\n is <b>$1</b>2&nbsp;a&amp;b.<br>Paid.<ul><li><p>One<li>Two</ul>":               "The fee is $12 a&b.\nPaid.\n\n- One\n\n- Two",
		"New.<div class=gmail_quote>Dana wrote:<blockquote>Old.<pre>x</pre></blockquote></div>End.": lines("New.", "", "> Dana wrote:", ">", "> > Old.", "> >", "> > ```", "> > x", "> > ```", "", "End."),
		"<table><tr><td>Customer<td>Acme<tr><td>Total:<td>$500</table>":                             "Customer is Acme.\nTotal: $500",
		"<table><tr><td>Menu<td><table><tr><td>Paid.</table><tr><td>a<td>b</table>":                 "Menu\n\nPaid.\n\na\n\nb",
		"<table><tr><th>Item<th>Old<th>Fee<tr><td>Bolt<td hidden>9<td>5</table>":                    "The fee of Bolt is 5.",
		"<meta charset=windows-1251><p>\xd6\xe5\xed\xe0 5":                                          "Цена 5",
	} {
		assert.Equal(t, want, read(t, "a.html", source), source)
	}
}
