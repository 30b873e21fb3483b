package connect_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/memory/connect"
)

func TestStruckWordsGoAndOtherTildesStay(t *testing.T) {
	for markup, want := range map[string]string{
		"~The price is $9,000.~":                    "",
		"It is ~$9,000 a year~ $12,000 a year":      "It is $12,000 a year",
		"~a~ b ~c d~, *~e f~* ~~g h~~ i":            "b , ** i",
		"~see <https://a.example/~kim|Kim>~ Net 30": "Net 30",
		"About ~5 days, ~not 6~ at most":            "About ~5 days, at most",
	} {
		assert.Equal(t, want, connect.WithoutStruck(markup), markup)
	}
	for _, markup := range []string{
		"From ~5 to ~10 days", "It is ~$5-~$10 (~€9)", "~/bin and ~/lib", "a~b~c", "~one\ntwo~", "~~~\ncode\n~~~",
		"`~a b~`", "```\n~a b~\n```", "<https://a.example/~a/b~>",
	} {
		assert.Equal(t, markup, connect.WithoutStruck(markup))
	}
}
