package connecttest

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"stale/memory/connect"
)

// Lines puts each message in the form "Ana (team): text [file: data]", for comparing at a glance.
func Lines(messages []connect.Message) []string {
	var lines []string
	for _, m := range messages {
		line := cmp.Or(m.Author.Name, "nobody")
		if m.Author.Team {
			line += " (team)"
		}
		line += ": " + m.Text
		if m.Deleted {
			line += "[deleted]"
		}
		for _, file := range m.Attachments {
			line += fmt.Sprintf("[%s: %.40s]", file.Name, file.Data)
		}
		lines = append(lines, line)
	}
	return lines
}

// HexSignature is the HMAC-SHA256 of text, as most services write it.
func HexSignature(secret, text string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}
