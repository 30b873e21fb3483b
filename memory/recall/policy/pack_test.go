package policy_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/recall/policy"
)

const carsPack = `types: [Part, Car, Owner]
unit: car
recipient: OWNER
min_independent: 3
notice: {subject: "For {recipient}", body: "Bring in {units}."}
`

func loadPack(t *testing.T, name, text string) (policy.Packs, error) {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	return policy.LoadPacks(folder)
}

func TestAFolderAddsPacks(t *testing.T) {
	packs, err := loadPack(t, "Cars.YML", "\ufeff"+strings.ReplaceAll(carsPack, "\n", "\r\n"))
	require.NoError(t, err)
	require.Len(t, packs, 3)
	cars, _ := packs.Find("cars")
	assert.Equal(t, []string{"part", "car", "owner"}, cars.Types)
	assert.Equal(
		t, policy.Wording{Subject: "For {units} Bcc: x", Body: "Bring in a van."},
		cars.Notice.Fill("{units}\r\nBcc: x", "a van", "", ""),
	)
	food, _ := packs.Find("food")
	assert.Equal(t, 2, food.MinIndependent)
}

func TestAPackThatMakesNoSenseIsNamed(t *testing.T) {
	for cause, edit := range map[string][2]string{
		"unit must be":            {"unit: car", "unit: van"},
		"recipient must be":       {"OWNER", "car"},
		"min_independent must be": {"min_independent: 3", ""},
		"field minimum not found": {"min_independent", "minimum"},
		"has {units} in it":       {"{units}", "it"},
		"the notice has {owner}":  {"{recipient}", "{owner}"},
	} {
		_, err := loadPack(t, "cars.yaml", strings.Replace(carsPack, edit[0], edit[1], 1))
		require.ErrorContains(t, err, cause)
		require.ErrorContains(t, err, "cars.yaml")
	}
}
