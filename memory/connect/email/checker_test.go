package email

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/memory/connect"
)

func isTeam(t *testing.T, values connect.Values, header string) bool {
	t.Helper()
	return post(t, newRig(t, Connector{}, values), header+"From: ana@acme.test\n\nA seat is $40.")[0].Author.Team
}

func TestColleaguesAtMicrosoft(t *testing.T) {
	const (
		unchecked = "dkim=none (message not signed) header.d=none;dmarc=none action=none header.from=acme.test;\n"
		inside    = "Authentication-Results: " + unchecked
		outside   = "Authentication-Results: spf=none (sender IP is 192.0.2.1) smtp.mailfrom=x.test; " + unchecked
		internal  = "X-MS-Exchange-Organization-AuthAs: Internal\n"
		anonymous = "X-MS-Exchange-Organization-AuthAs: Anonymous\n"
	)
	for header, team := range map[string]bool{
		inside + internal: true,
		"Authentication-Results: mx.microsoft.com 1; " + unchecked + internal: true,
		strings.Replace(outside, "dmarc=none", "dmarc=pass", 1) + anonymous:   true,

		inside:                        false,
		internal:                      false,
		inside + anonymous:            false,
		inside + internal + anonymous: false,
		outside + internal:            false,
		outside + inside + internal:   false,
		strings.Replace(inside, "dmarc=none", "dmarc=fail", 1) + internal: false,
		strings.Replace(inside, "acme.test", "x.test", 1) + internal:      false,
		"Authentication-Results: mx.test; " + unchecked + internal:        false,
	} {
		assert.Equal(t, team, isTeam(t, connect.Values{checkerField: microsoftChecker}, header), header)
	}
	assert.True(t, isTeam(t, connect.Values{checkerField: unnamedChecker, serverField: microsoftServer}, inside+internal))
	assert.False(
		t, isTeam(t, connect.Values{checkerField: unnamedChecker}, inside+internal), "only Exchange removes the mark",
	)
	assert.False(t, isTeam(t, nil, "Authentication-Results: mx.test; "+unchecked+internal))
}

func TestColleaguesAtFastmail(t *testing.T) {
	const (
		by       = "Authentication-Results: phl-mx-03.messagingengine.com;\n "
		opening  = by + "x-csa=none; x-ptr=pass smtp.helo=a.test\n" + by + "bimi=none\n" + by + "arc=none (no signatures)\n"
		passed   = by + "dkim=pass header.d=acme.test; dmarc=pass (p=none,d=none) header.from=acme.test; spf=pass\n"
		failed   = by + "dmarc=fail header.from=acme.test\n"
		received = "Received: from a.test\n"
	)
	for header, team := range map[string]bool{
		received + opening + passed + received:                                true,
		opening + passed + "Authentication-Results: relay.test; dmarc=fail\n": true,

		opening + failed:                                                false,
		opening + failed + passed:                                       false,
		opening + failed + received + passed:                            false,
		opening + received + passed:                                     false,
		opening + strings.Replace(passed, "-03", "-04", 1):              false,
		"Authentication-Results: relay.test; none\n" + opening + passed: false,
		strings.Replace(passed, ".messaging", "messaging", 1):           false,
	} {
		for _, checker := range []string{fastmailChecker, "mx4." + fastmailChecker} {
			assert.Equal(t, team, isTeam(t, connect.Values{checkerField: checker}, header), header)
		}
	}
	assert.False(t, isTeam(t, nil, "Authentication-Results: mx.test; spf=pass\n"+pass+"acme.test\n"),
		"at any other server, only the topmost header is its own")
}
