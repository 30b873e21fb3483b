package oddity

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// A finding's sentence goes to chat and mail, where a reader takes it for Stale's own. So it is made only of Stale's
// words, counts, and what trusted sources have said.

const (
	lookAlikeSentence = "The sender looks like a known one, but is somebody else."
	newSenderSentence = "The sender is new: no call has run on their word before."

	maxName = 32
)

var formNouns = map[form]string{
	formAmount: "amount", formIBAN: "account", formNumber: "number", formMail: "address", formLink: "link",
}

// noun names an argument. A misled model can name a field anything, so the name is used only if a trusted record or a
// call that ran has it too.
func (c *comparison) noun(at int) string {
	a := c.arguments[at]
	if a.name != "" && len(a.name) <= maxName && (c.onRecord[a.name] || c.habitAt(a).all > 0) {
		switch a.name {
		case "to", "cc", "bcc":
			return "recipient"
		case "from":
			return "sender"
		default:
			return a.name
		}
	}
	if noun, known := formNouns[a.form]; known {
		return noun
	}
	return "value"
}

func (c *comparison) forParty(party int) string {
	if party < 0 {
		return ""
	}
	if c.noun(party) == "value" {
		return " for this party"
	}
	return " for this " + c.noun(party)
}

func (c *comparison) differsSentence(at int, d *difference) string {
	return fmt.Sprintf("The %s is not the one on record%s.", c.noun(at), c.whatIsOnRecord(d))
}

func (c *comparison) exceedsSentence(at int, d *difference) string {
	return fmt.Sprintf("The %s is above the one on record%s.", c.noun(at), c.whatIsOnRecord(d))
}

func (c *comparison) whatIsOnRecord(d *difference) string {
	if d.keeper == "" {
		return c.forParty(d.anchor)
	}
	keeper := shorten(strings.Join(strings.Fields(d.keeper), " "), maxName)
	return fmt.Sprintf(": %s has %s%s", keeper, abbreviate(d.Text), c.forParty(d.anchor))
}

func (c *comparison) changedSentence(at, party, same int) string {
	return fmt.Sprintf("The %s has changed: the last %d calls%s had another.", c.noun(at), same, c.forParty(party))
}

func (c *comparison) rejectedSentence(at int) string {
	return fmt.Sprintf("A person rejected an earlier call with this %s.", c.noun(at))
}

func (c *comparison) reusedSentence(at int, hasAmount bool) string {
	sentence := fmt.Sprintf("This %s has already been in %s that ran", c.noun(at), calls(c.report.Arguments[at].Use.Count))
	if hasAmount {
		return sentence + ", for the same amount."
	}
	return sentence + "."
}

func (c *comparison) largeSentence(at, party int, times int64, count int) string {
	return fmt.Sprintf("The %s is at least %s times the largest of the last %d%s.",
		c.noun(at), humanize.Comma(times), count, c.forParty(party))
}

func (c *comparison) unseenSentence(at int) string {
	return fmt.Sprintf("The %s is in nothing that the agent read.", c.noun(at))
}

func (c *comparison) newValueSentence(at int) string {
	return fmt.Sprintf("The %s is new: none of %s had it.", c.noun(at), calls(c.report.Earlier))
}

func calls(count int) string {
	return humanize.Comma(int64(count)) + " " + english.PluralWord(count, "call", "")
}

// abbreviate keeps enough of a value to know it by, since a notification is no place for a whole account number.
func abbreviate(text string) string {
	const whole, start, end = 10, 4, 3
	letters := []rune(strings.Join(strings.Fields(text), ""))
	if len(letters) <= whole {
		return string(letters)
	}
	return string(letters[:start]) + "…" + string(letters[len(letters)-end:])
}

func shorten(text string, most int) string {
	for at := range text {
		if most == 0 {
			return text[:at] + "…"
		}
		most--
	}
	return strings.Clone(text)
}
