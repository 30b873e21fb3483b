package email

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var results = map[string]bool{
	"mx.test; dmarc=pass header.from=acme.test": true,
	"MX.test 1;\r\n\tspf=pass smtp.mailfrom=SRS0=a=b@x.test; DMARC=Pass (p=REJECT (a; b) \\) ) header.from=Acme.test;": true,
	`"mx.test"; dkim=pass header.b=ab==; dmarc/1 = pass header.from = "acme.test"`:                                     true,

	"":              false,
	"mx.test; none": false,
	"mx.test; spf=pass smtp.mailfrom=acme.test; dkim=pass header.d=acme.test":                             false,
	"mx.test; spf=pass smtp.mailfrom=x.test; dkim=pass header.d=x.test; dmarc=fail header.from=acme.test": false,
	"mx.test; dmarc=bestguesspass header.from=acme.test":                                                  false,
	"mx.test; dmarc=pass":                                                               false,
	"mx.test; dmarc=pass header.from=x.test":                                            false,
	"mx.test; dmarc=pass header.from=mail.acme.test":                                    false,
	"mx.test; dmarc=pass header.from=acme.test header.from=x.test":                      false,
	"mx.test; dmarc=pass; spf=pass header.from=acme.test":                               false,
	"mx.test; dmarc=pass header.from=acme.test; dmarc=fail header.from=acme.test":       false,
	"mx.test.x.test; dmarc=pass header.from=acme.test":                                  false,
	"(mx.test) x.test; dmarc=pass header.from=acme.test":                                false,
	"spf=pass; dmarc=pass header.from=acme.test":                                        false,
	`mx.test; spf=pass smtp.mailfrom="a; dmarc=pass header.from=acme.test; b"@x.test`:   false,
	`mx.test; spf=pass smtp.mailfrom="a\"; dmarc=pass header.from=acme.test; b"@x.test`: false,
	"mx.test; spf=pass (a (b); dmarc=pass header.from=acme.test; c)":                    false,
	"mx.test; dmarc=pass header.from=acme.test (; dmarc=fail":                           false,
	`mx.test; dmarc=pass header.from=acme.test "; dmarc=fail`:                           false,
	"mx.test; spf=pass (a); dmarc=pass header.from=acme.test; b)":                       false,
}

func TestOnlyTheCheckersOwnPassCounts(t *testing.T) {
	for header, passes := range results {
		assert.Equal(t, passes, passedDMARC(header, "mx.test", "acme.test"), header)
		assert.False(t, passedDMARC(header, "", "acme.test"), "with no checker set: %s", header)
	}
}

func TestACheckerWithNoName(t *testing.T) {
	const unnamed = "spf=pass (sender IP is 192.0.2.1) smtp.mailfrom=acme.test;dmarc=pass action=none header.from=acme.test;compauth=pass reason=100"
	assert.True(t, passedDMARC(unnamed, unnamedChecker, "acme.test"))
	assert.False(t, passedDMARC("none; "+unnamed, unnamedChecker, "acme.test"))
}

func FuzzSendersTextNeverChangesTheResult(f *testing.F) {
	for header := range results {
		f.Add(header)
	}
	quote, comment := strings.NewReplacer(`\`, `\\`, `"`, `\"`), strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`)
	f.Fuzz(func(t *testing.T, chosen string) {
		chosen = chosen[:min(len(chosen), maxResults/8)]
		if passedDMARC(chosen, "mx.test", "acme.test") {
			require.Contains(t, lower(chosen), "dmarc")
		}
		escaped := "mx.test; spf=pass (" + comment.Replace(chosen) + `) smtp.mailfrom="` + quote.Replace(chosen) + `"@x.test`
		require.False(t, passedDMARC(escaped, "mx.test", "acme.test"))
		require.True(t, passedDMARC(escaped+"; dmarc=pass header.from=acme.test", "mx.test", "acme.test"))
		// Even a server that escapes nothing cannot have its failure hidden.
		require.False(
			t,
			passedDMARC("mx.test; spf=pass smtp.mailfrom="+chosen+"; dmarc=fail header.from=acme.test", "mx.test", "acme.test"),
		)
	})
}
