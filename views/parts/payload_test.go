package parts_test

import (
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/a-h/templ"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/views/parts"
)

var (
	revealedCharacter = regexp.MustCompile(`<span class="revealed" dir="ltr">(.?)<span>(.*?)</span></span>`)
	anyTag            = regexp.MustCompile(`<[^>]*>`)
)

// asRead returns what a reader sees, with each boxed character in brackets.
func asRead(t *testing.T, component templ.Component) string {
	t.Helper()
	var page strings.Builder
	require.NoError(t, component.Render(t.Context(), &page))
	replacer := strings.NewReplacer("</dt>", "=", "</dd>", ";", "<q>", `"`, "</q> ", `"`)
	marked := replacer.Replace(revealedCharacter.ReplaceAllString(page.String(), "[$1$2]"))
	fields, _, _ := strings.Cut(marked, "<details")
	return strings.TrimSpace(html.UnescapeString(anyTag.ReplaceAllString(fields, "")))
}

func TestAPayloadReadsAsWhatItIs(t *testing.T) {
	for name, c := range map[string]struct {
		payload, want string
		deceptive     int
	}{
		"order and digits":   {`{"z":12345678901234567890123,"a":48000.00}`, `z=12345678901234567890123;a=48000.00;`, 0},
		"types":              {`{"s":"1","n":1,"b":true,"x":null,"e":{},"l":[]}`, `s="1";n=1;b=true;x=null;e={};l=[];`, 0},
		"nesting":            {`{"to":[{"iban":"DE1"},"x"]}`, `to=[0]=iban="DE1";;[1]="x";;`, 0},
		"markup":             {`{"<b>":"<script>"}`, `<b>="<script>";`, 0},
		"spaces are kept":    {`{"a":" 1  2 "}`, `a=" 1  2 ";`, 0},
		"override":           {"{\"to\":\"12\u202e34\"}", `to="12[U+202E]34";`, 1},
		"escaped override":   {`{"to":"12\u202e34"}`, `to="12[U+202E]34";`, 1},
		"twin keys":          {`{"to":"a","to\u200b":"b"}`, `to="a";to[U+200B]="b";`, 1},
		"blank glyphs":       {`{"a":"\u00a0\u3164\u2800\ufe0f\udb40\udc41\u00ad"}`, `a="[U+00A0][U+3164][U+2800][U+FE0F][U+E0041][U+00AD]";`, 6},
		"line break":         {`{"a":"x\r\ny"}`, `a="x[\r][\n]y";`, 0},
		"look-alike":         {`{"to":"p\u0430ypal.com"}`, "to=\"p[\u0430U+0430]ypal.com\";", 1},
		"honest Cyrillic":    {`{"to":"ООО Ромашка Ltd"}`, `to="ООО Ромашка Ltd";`, 0},
		"honest other words": {`{"to":"Müller 续约 שלום"}`, `to="Müller 续约 שלום";`, 0},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, asRead(t, parts.Payload(jsontext.Value(c.payload))))
			assert.Equal(t, c.deceptive, parts.Deceptive("Pay", jsontext.Value(c.payload)))
		})
	}
}

func TestDigitsAmongRightToLeftLettersAreAlsoShownInStoredOrder(t *testing.T) {
	assert.Contains(t, asRead(t, parts.Payload(jsontext.Value(`{"iban":"א 1234 5678"}`))), "In stored order")
}

func TestProseKeepsItsLinesAndRevealsTheRest(t *testing.T) {
	assert.Equal(t, "Wire\n$4[U+2066]8", asRead(t, parts.Revealed("Wire\n$4\u20668")))
}

func TestAChangeOfPayloadShowsWhatCannotBeSeen(t *testing.T) {
	was := jsontext.Value(`{"to":"ab"}`)
	assert.Contains(t, asRead(t, parts.PayloadChange(was, jsontext.Value("{\"to\":\"a\u200bb\"}"))), `a\u200bb`)
	assert.Empty(t, asRead(t, parts.PayloadChange(was, was)))
}

func TestAChangeOfPayloadThatDoesNotFitSaysSo(t *testing.T) {
	call := func(amount, account string) jsontext.Value {
		return jsontext.Value(
			`{"amount":` + amount + `,"memo":"` + strings.Repeat("x", 1000) + `","account":` + account + `}`,
		)
	}
	assert.Contains(t, asRead(t, parts.PayloadChange(call("1", "4417"), call("1", "93"))), `"account": 93`)
	assert.Contains(t, asRead(t, parts.PayloadChange(call("1", "4417"), call("2", "93"))), "They differ further on.")
}

func TestALabelCannotReverseASum(t *testing.T) {
	assert.Equal(t, "Wire $[U+202E]000,84[U+202C]", parts.Label("Wire $\u202e000,84\u202c", 50))
}
