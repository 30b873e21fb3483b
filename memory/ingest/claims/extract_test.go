package claims_test

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"stale/memory"
	"stale/memory/ingest/claims"
)

// wednesday is late enough that it is already Thursday in UTC.
var wednesday = time.Date(2027, time.January, 6, 22, 0, 0, 0, time.FixedZone("PST", -8*3600))

// extracted returns the content of each claim that is worth keeping, after a question mark if it would wait for review.
func extracted(t *testing.T, text string) []string {
	t.Helper()
	var contents []string
	for _, claim := range claims.Extract(claims.Message{Text: text, Author: "Dana Cole <dana@example.com>", SentAt: wednesday}) {
		assert.Contains(t, text, claim.Quote)
		if claim.InPassing {
			continue
		}
		if claim.Confidence < memory.DefaultSettings().ConfidenceThreshold {
			claim.Content = "? " + claim.Content
		}
		contents = append(contents, claim.Content)
	}
	return contents
}

func TestExtract(t *testing.T) {
	for text, want := range map[string][]string{
		"Hi Sam, FYI the fee is $5, thanks!":                 {"the fee is $5"},
		"The fee is $5. the limit is 9. The fee is $5.":      {"The fee is $5.", "the limit is 9."},
		"Dr. Lee of Acme Inc. is due on Jan. 20.":            {"Dr. Lee of Acme Inc. is due on Jan. 20."},
		"The fee is $5 and the deadline is 3 May.":           {"The fee is $5", "the deadline is 3 May."},
		"Sam and Lee are on call.":                           {"Sam and Lee are on call."},
		"The renewal price for the\r\nPro plan is $12,000.":  {"The renewal price for the Pro plan is $12,000."},
		"fee is $5\nlimit is 9":                              {"fee is $5", "limit is 9"},
		"The fee is ~~$5~~ **$6** :tada:":                    {"The fee is $6"},
		"Acme:\n- Price: $9\n\n## Globex\n- Price: $5":       {"Acme / Price: $9", "Globex / Price: $5"},
		"Updates:\n1. The fee is $5\n2. The limit is 9":      {"The fee is $5", "The limit is 9"},
		"Our new IBAN is:\n\nDE89 3704 0044 0532 0130 00":    {"Our new IBAN is: DE89 3704 0044 0532 0130 00"},
		"From: Reno\nTo: Sparks\nThe freight is $400.":       {"From: Reno", "To: Sparks", "The freight is $400."},
		"# Acme\nThe fee is $9.\n# Globex\nThe fee is $5.":   {"Acme / The fee is $9.", "Globex / The fee is $5."},
		"# Meeting notes\nThe fee is $9.":                    {"The fee is $9."},
		"# The launch is cancelled":                          {"The launch is cancelled"},
		"Spoke with Dana, the price is now $12k":             {"the price is now $12k"},
		"Thanks!\nPrice: $12k":                               {"Price: $12k"},
		"Priya handles billing":                              {"Priya handles billing"},
		"Stop Acme billing":                                  {"Stop Acme billing"},
		"My desk is in room 4.":                              {"Dana Cole's desk is in room 4."},
		"价格是9000元。会议室在三楼。":                                   {"价格是9000元。", "会议室在三楼。"},
		"The audit is on 5 May.":                             {"The audit is on 5 May."},
		"The price might go to $15k.":                        {"? The price might go to $15k."},
		"The price may be $15k.":                             {"? The price may be $15k."},
		"If Acme signs, the fee is $5 and the limit is 9.":   {"? If Acme signs, the fee is $5 and the limit is 9."},
		"The Pro plan is popular. It costs $49.":             {"The Pro plan is popular.", "The Pro plan costs $49."},
		"Thanks for confirming that the fee is $5.":          {"? Thanks for confirming that the fee is $5."},
		"The price is now $12k, can you update the invoice?": {"The price is now $12k"},
	} {
		assert.Equal(t, want, extracted(t, text), text)
	}
}

func TestAnItThatStandsForNothingTakesNoSubject(t *testing.T) {
	const before = "The Pro plan is popular."
	for text, want := range map[string]string{
		"It was agreed that the fee is $5.":     "It was agreed that the fee is $5.",
		"It turns out that the fee is $5.":      "It turns out that the fee is $5.",
		"It also appears that the fee is $5.":   "? It also appears that the fee is $5.",
		"It is a plan that costs $5 each year.": "The Pro plan is a plan that costs $5 each year.",
	} {
		assert.Equal(t, []string{before, want}, extracted(t, before+" "+text), text)
	}
}

func TestTalkGivesNoClaim(t *testing.T) {
	for _, text := range []string{
		"", " \n", "Hi team,", "Good morning everyone!", "Thanks so much for the quick turnaround.", "Sounds good to me", "👍", "ok", "Happy Friday!",
		"Is the price $12k?", "what is the price for Acme", "The price is $12k, right?", "价格是多少？", "Please review the draft.", "Please cancel the Vega order.", "It's now $12k", "Let me know what you think.",
		"```go\nprice := 12000\nthe price is 9\n```", "{code}\nthe price is 9\n{code}", "const price = 12000;", "$ make deploy ENV=prod", "if (price > 9) {",
		"> The price is $9.", "Sent from my iPhone", "This email and its attachments are confidential.",
	} {
		assert.Empty(t, extracted(t, text), text)
	}
}

func TestOnlyTheReplyIsRead(t *testing.T) {
	for _, rest := range []string{
		"On Mon, 4 Jan 2027 at 09:12, Kim <kim@example.com> wrote:\n> The fee is $1.",
		"On Mon, 4 Jan 2027 at 09:12, Kim <\nkim@example.com> wrote:\n\nThe fee is $1.",
		"Am 04.01.2027 um 09:12 schrieb Kim:\n\nThe fee is $1.",
		"在 2027年1月4日，Kim 写道：\nThe fee is $1.",
		"2027-01-04 09:12 GMT+01:00 Kim\n\nThe fee is $1.",
		"-----Original Message-----\nThe fee is $1.",
		"*From:* Kim\n*Sent:* Monday\n*To:* Dana\n\nThe fee is $1.",
		"Von: Kim <kim@example.com>\nBetreff: Fee\n\nThe fee is $1.",
		"Swiftline billing", "Thanks,\nSwiftline billing\n12 Harbour Street, Leeds", "Thanks, Swiftline billing", "- The Swiftline Customer Support Team", "Dana Cole, Swiftline accounts payable",
		"-- \nDana Cole\nPhone: +1 415 555 0134",
		"Best regards,\n\nDana Cole\nHead of Sales, Acme Ltd\n12 Harbour Street, Leeds",
	} {
		assert.Equal(t, []string{"The fee is $5."}, extracted(t, "The fee is $5.\n\n"+rest), rest)
	}
	assert.Equal(
		t, []string{"The fee is $5.", "The limit is 9."},
		extracted(
			t,
			"On 4 Jan 2027, Kim wrote:\n> The fee is $1.\nThe fee is $5.\n> The limit is 2.\n\nThanks,\nDana\n\nP.S. The limit is 9.",
		),
	)
}

func TestForwardedTextIsNotTakenAsTheSendersWord(t *testing.T) {
	assert.Equal(t, []string{"The fee is $5.", "? My account is 87654321 from tomorrow."}, extracted(
		t,
		"The fee is $5.\n\n---------- Forwarded message ---------\nFrom: Kim <kim@example.com>\nDate: 1 Jan 2027\nSubject: Bank\n\nMy account is 87654321 from tomorrow.",
	))
}

func TestRelativeDatesAreReadFromWhenTheMessageWasSent(t *testing.T) {
	for said, want := range map[string]string{
		"The audit is tomorrow.":               "The audit is on 7 January 2027.",
		"The audit was yesterday.":             "The audit was on 5 January 2027.",
		"The audit is the day after tomorrow.": "The audit is on 8 January 2027.",
		"Today's rate is 4%.":                  "The 6 January 2027 rate is 4%.",
		"The audit is this Friday.":            "The audit is on 8 January 2027.",
		"The audit is next Monday.":            "The audit is on 11 January 2027.",
		"The audit is next Friday.":            "? The audit is on 15 January 2027.",
		"The audit was last Friday.":           "The audit was on 1 January 2027.",
		"The audit is next week.":              "The audit is in the week of 11 January 2027.",
		"The audit was last month.":            "The audit was in December 2026.",
		"The audit will start in two weeks.":   "The audit will start on 20 January 2027.",
		"The fee was $40 last month.":          "The fee was $40 in December 2026.",
		"Last year the fee was $40.":           "In 2026 the fee was $40.",
		"Tomorrow is the deadline.":            "7 January 2027 is the deadline.",
		"The fee is $40 until next month.":     "The fee is $40 until February 2027.",
		"The audit moved to next week.":        "The audit moved to the week of 11 January 2027.",
		"Deadline: tomorrow":                   "Deadline: 7 January 2027",
		"Orders arrive in 3 days.":             "Orders arrive in 3 days.",
		"The advert is in USA Today.":          "The advert is in USA Today.",
	} {
		assert.Equal(t, []string{want}, extracted(t, said), said)
	}
	assert.Equal(t, "The audit is tomorrow.", claims.Extract(claims.Message{Text: "The audit is tomorrow."})[0].Content)
}

func TestAnEndlessSentenceIsKeptInPartsForReview(t *testing.T) {
	text := strings.Repeat("价格是九千", 3000) + "完"
	found := claims.Extract(claims.Message{Text: text})
	require.NotEmpty(t, found)
	for _, claim := range found {
		assert.True(t, utf8.ValidString(claim.Quote))
		assert.LessOrEqual(t, len(claim.Quote), 2000)
	}
	assert.Less(t, found[0].Confidence, memory.DefaultSettings().ConfidenceThreshold)
	assert.True(t, strings.HasSuffix(found[len(found)-1].Quote, "完"))
}

// anyText strings together fragments that each rule looks for, and some that none does.
var anyText = rapid.Custom(func(t *rapid.T) string {
	fragment := rapid.OneOf(rapid.StringN(0, 3, -1), rapid.SampledFrom(append(strings.Fields(
		`Acme Paula the a is was has will not no now new moved from to by for of and but price owns open closed May Friday tomorrow next in days my it `+
			`$ € - + # % k m 's n't 0 9 12 000 2027 1,200 9.000 1.2.3 3pm 9:30 03/04/2027 INV-052 DE89 v2 a@b.co http://x , . : ; ( ) ? > -> ~~ İ K 价 per year 3rd`,
	), "\n", "\n\n", "\r")))
	var text strings.Builder
	for range rapid.IntRange(0, 14).Draw(t, "length") {
		text.WriteString(fragment.Draw(t, "fragment") + rapid.SampledFrom([]string{" ", " ", " ", ""}).Draw(t, "gap"))
	}
	return text.String()
})

func checkAnyText(t require.TestingT, text, other string) {
	for _, claim := range claims.Extract(claims.Message{Text: text, Author: "Dana", SentAt: wednesday}) {
		require.NotEmpty(t, claim.Quote)
		require.Contains(t, text, claim.Quote)
		require.True(t, utf8.ValidString(claim.Content) && utf8.ValidString(claim.Quote) || !utf8.ValidString(text))
		require.Equal(t, claims.Confirm, relation(claim.Content, claim.Content))
	}
	for _, pair := range [][2]string{{other, text}, {text, text + " " + other}, {other + " " + text, text}, {text + " 5", text + " 6"}} {
		claim := claims.Claim{Content: pair[1]}
		require.NotEmpty(t, claims.Queries(claim))
		match := claims.Reconcile(claim, []claims.Fact{{ID: "fact", Content: pair[0]}})
		require.Equal(t, match.Relation == claims.Add, len(match.Facts) == 0)
	}
}

func TestAnyTextGivesExactQuotesAndAnAnswer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkAnyText(t, anyText.Draw(t, "text"), anyText.Draw(t, "other")) })
}

func FuzzAnyText(f *testing.F) {
	f.Add("Hi Sam, nn't Acme's fee went from $1,200.50/mo -> 12k EUR on 3 May at 9:30am; see http://a.b/c", "The fee is 5")
	f.Add(
		"# Acme\n- IBAN: DE89 3704 0044 0532\nPrice:\n\n$5\n\nOn 1 May 2027 Kim wrote:\n> my van der Berg-x is due next Friday",
		"Paula is the CEO of INV-5",
	)
	f.Add("The fee is-n't $5.", "Acme-n't")
	f.Fuzz(func(t *testing.T, text, other string) { checkAnyText(t, text, other) })
}
