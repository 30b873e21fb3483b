package memory

import "errors"
import "testing"
import "github.com/stretchr/testify/require"

func TestTheZeroPermissionAdmitsNobody(t *testing.T) {
	t.Parallel()
	require.ErrorIs(t, Permission{}.Check(Person("ana", "Ana", Admin)), errInternal)
}

func TestABugIsNotToldAsAnOutage(t *testing.T) {
	t.Parallel()
	crash := func() (err error) {
		defer RecoverInto(&err)
		panic("secret detail")
	}
	bug := AsError(crash())
	outage := AsError(errors.New("connection refused"))

	require.Equal(t, Unavailable, bug.Code)
	require.Contains(t, bug.Message, "an error of its own")
	require.NotContains(t, bug.Message, "secret detail")
	require.Contains(t, outage.Message, "from its stores")
}

func TestNoImportedCodePassesForWhatAnAgentRead(t *testing.T) {
	t.Parallel()
	require.NoError(t, CheckCode("id", "lab-7~2"))
	for _, code := range []string{"read~1", "exposure~1", "uncited~1", "record~1"} {
		require.Error(t, CheckCode("id", code), code)
	}
}
