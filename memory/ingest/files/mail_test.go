package files_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/ingest/files"
)

const sampleMail = `From: =?utf-8?q?Ren=C3=A9e?= <renee@example.com>
Subject: Renewal
Date: Mon, 4 Jan 2027 10:00:00 +0100
Message-ID: <1@example.com>
Content-Type: multipart/mixed; boundary=outer

--outer
Content-Type: multipart/alternative; boundary=inner

--inner
Content-Type: text/plain

No mail program shows this.
--inner
Content-Type: text/html; charset=iso-8859-15
Content-Transfer-Encoding: quoted-printable

<p>The fee is =A412.<blockquote>It is =A49.</blockquote>
--inner--
--outer
Content-Type: image/png; name=logo.png
Content-ID: <logo>

logo
--outer
Content-Type: text/csv
Content-Disposition: attachment; filename="../../fees.csv"
Content-Transfer-Encoding: base64

YSxi
--outer
Content-Type: message/rfc822

From: mallory@example.net
Subject: Bank

Our account has changed.
--outer--
`

func TestMailGivesWhatItsSenderShowed(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		document, err := files.Reader{}.Read(t.Context(), "a.eml", []byte(strings.ReplaceAll(sampleMail, "\n", end)))
		require.NoError(t, err)
		assert.Equal(t, "2027-01-04T10:00:00+01:00", document.SentAt.Format(time.RFC3339))
		assert.Equal(t, files.Document{
			Text: lines("# Renewal", "", "The fee is €12.", "", "> It is €9.", ">",
				"> From: mallory@example.net", "> Subject: Bank", ">", "> Our account has changed."),
			Author: "Renée <renee@example.com>", ExternalID: "1@example.com", SentAt: document.SentAt,
			Attachments: []files.Attachment{{Name: "fees.csv", Data: []byte("a,b")}},
		}, document)
	}
}

func TestPlainMail(t *testing.T) {
	for source, want := range map[string]string{
		"Subject: The fee is $12\n\n":                                                              "The fee is $12",
		"Subject: Re: The fee is $9\n\nIt is $12 now.":                                             "> Re: The fee is $9\n\nIt is $12 now.",
		"From dana Mon Jan 4\nFrom: d@example.com\n\nCaf\xe9.":                                     "Café.",
		"Content-Type: text/plain; format=flowed\n\nThe fee \nis $12.\n> It is \n> $9.\n-- \nDana": "The fee is $12.\n> It is $9.\n-- \nDana",
	} {
		assert.Equal(t, want, read(t, "a.eml", source), source)
	}
}

func TestMailThatIsCutShortOrEndlessIsRefused(t *testing.T) {
	assertRefused(t, "a.eml", strings.TrimSuffix(sampleMail, "--outer--\n"), memory.Invalid, "cut short")
	wide := "Subject: Fees\nContent-Type: text/html\n\n<table><tr><td>a<tr>" + strings.Repeat("<td>b", 1001)
	assertRefused(t, "a.eml", wide, memory.TooLarge, "1,000 columns")
	assertRefused(t, "a.eml", strings.Repeat("Content-Type: message/rfc822\n\n", 30), memory.TooLarge, "20 deep")
}
