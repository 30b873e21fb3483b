package main

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory/memorytest"
)

// onePage returns a PDF whose page is drawn by the operators.
func onePage(t *testing.T, operators string) []byte {
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	_, err := packer.Write([]byte(operators))
	require.NoError(t, err)
	require.NoError(t, packer.Close())
	return fmt.Appendf(nil, `%%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Count 1/Kids[3 0 R]>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Filter/FlateDecode/Length %d>>
stream
%s
endstream endobj
trailer <</Root 1 0 R>>
`, packed.Len(), packed.Bytes())
}

func TestAFileThatExhaustsItsReaderLeavesTheServerUp(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	server := startServer(t, t.TempDir(), append(ownStores(t, s.Stores.DatabaseURL), "--local-models", "none")...)
	admin := handlertest.NewClient(t, server.URL)
	admin.Post("/login", url.Values{"email": {handlertest.Email}, "password": {handlertest.Password}})
	for _, c := range []struct{ operators, want string }{
		{strings.Repeat("10 10 m 20 20 l S\n", 4_000_000), "too intricate to read"},
		{"BT /F 12 Tf 50 700 Td (The renewal price is $9,000 per year.) Tj ET", "$9,000"},
	} {
		pdf := string(onePage(t, c.operators))
		sent := admin.Upload(handlertest.Path("/inbox/new"), "source_id", memorytest.Team, "files.pdf", pdf)
		page := sent.Expect(http.StatusOK).Path
		shown := func() bool { return strings.Contains(admin.Get(page).Body, c.want) }
		require.Eventually(t, shown, 5*time.Minute, 200*time.Millisecond, c.want)
	}
	server.stop(t)
}
