package recall

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"mime/quotedprintable"
	"net/mail"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/lists"
)

// maxHeaderText keeps a header's line under the 998 bytes that mail allows, however it is encoded.
const maxHeaderText = 200

// email has no sender, and is marked unsent, so that a mail program offers to send it from the reader's own account.
func (n *Notice) email() (*NoticeFile, error) {
	var out bytes.Buffer
	header := func(name, value string) { out.WriteString(name + ": " + value + "\r\n") }
	if addresses, _ := memory.ParseAddresses(n.Email); len(addresses) > 0 {
		name := headerText(memory.Storable(n.Name, maxHeaderText), `"`)
		header(
			"To",
			strings.Join(
				lists.Map(
					addresses,
					func(to *mail.Address) string { return name + " " + (&mail.Address{Address: to.Address}).String() },
				),
				",\r\n ",
			),
		)
	}
	header("Subject", headerText(n.Wording.Subject, ""))
	header("Date", n.Approved.At.Format(time.RFC1123Z))
	header("X-Unsent", "1")
	header("MIME-Version", "1.0")
	header("Content-Type", "text/plain; charset=utf-8")
	header("Content-Transfer-Encoding", "quoted-printable")
	out.WriteString("\r\n")
	body := quotedprintable.NewWriter(&out)
	_, err := io.WriteString(body, n.Wording.Body)
	err = errors.Join(err, body.Close())
	return &NoticeFile{
		Name:        "notice-" + strings.Map(fileNameRune, n.Recipient) + ".eml",
		ContentType: "message/rfc822",
		Content:     out.Bytes(),
	}, err
}

// headerText leaves short, plain text readable, between quotes if any are given. It encodes all
// else, even text that looks encoded already, which a reader would otherwise decode.
func headerText(text, quote string) string {
	special := func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }
	if len(text) <= maxHeaderText && !strings.ContainsFunc(text, special) && !strings.Contains(text, "=?") {
		return quote + text + quote
	}
	const wordBytes = 39
	var words []string
	for text = strings.ToValidUTF8(text, ""); text != ""; {
		word := strings.ToValidUTF8(text[:min(len(text), wordBytes)], "")
		words = append(words, "=?utf-8?b?"+base64.StdEncoding.EncodeToString([]byte(word))+"?=")
		text = text[len(word):]
	}
	return strings.Join(words, "\r\n ")
}

// fileNameRune replaces what some system does not allow in a file's name.
func fileNameRune(r rune) rune {
	if strings.ContainsRune(`/:*?<>|`, r) {
		return '_'
	}
	return r
}
