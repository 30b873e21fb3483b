package files_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/ingest/claims"
)

var priceList = lines(
	"The unit price of Widget is 12.50.", "The stock of Widget is 1400.", "The unit price of Gadget is 1200.75.",
	"The stock of Gadget is 75.",
)

func TestASheetReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "Product,Unit price,Stock\nWidget,12.50,1400\nGadget,1200.75,75\n"
	for how, data := range map[string]string{
		"clean":           clean,
		"semicolons":      strings.ReplaceAll(clean, ",", ";"),
		"tabs":            strings.ReplaceAll(clean, ",", "\t"),
		"bars":            strings.ReplaceAll(clean, ",", " | "),
		"declared":        "sep=^\r\n" + strings.ReplaceAll(clean, ",", "^"),
		"decimal commas":  "Product;Unit price;Stock\nWidget;12,50;1.400\nGadget;1.200,75;75",
		"shouted header":  strings.Replace(clean, "Product,Unit price,Stock", "PRODUCT,UNIT_PRICE,STOCK", 1),
		"empty rows":      "\n,,\n" + strings.ReplaceAll(clean, "\n", "\n\n,,\n"),
		"empty columns":   ",Product,,Unit price,Stock,\n,Widget,,12.50,1400,\n,Gadget,,1200.75,75,\n",
		"row numbers":     ",Product,Unit price,Stock\n0,Widget,12.50,1400\n1,Gadget,1200.75,75\n",
		"name last":       "Unit price,Stock,Product\n12.50,1400,Widget\n1200.75,75,Gadget\n",
		"repeated header": strings.Replace(clean, "Gadget", "Product,Unit price,Stock\nGadget", 1),
		"fenced":          "```csv\n" + clean + "```\n",
	} {
		assert.Equal(t, priceList, read(t, "prices.csv", data), how)
	}
	assert.Equal(t, priceList, read(t, "prices.txt", strings.ReplaceAll(clean, ",", "\t")))
	assert.Equal(
		t, "# Prices, 2027\n\n# Exported: today\n\n"+priceList,
		read(t, "prices.csv", "\"Prices, 2027\"\nExported:,today\n\n"+clean),
	)
	assert.Equal(t, "# Prices spring\n\n"+priceList, read(t, "prices.csv", "Prices, spring\n\n"+clean))
}

func TestEachCellNamesItsRowAndColumn(t *testing.T) {
	for data, want := range map[string]string{
		"Customer,Invoice no,Amount\nAcme,52,$5":                   lines("The customer of invoice 52 is Acme.", "The amount of invoice 52 is $5."),
		"Plan,Region,Fee\nPro,EU,5\nPro,US,6\nMax,,7":              lines("The fee of Pro (region EU) is 5.", "The fee of Pro (region US) is 6.", "The fee of Max is 7."),
		"Vendor,Amount\nAcme,5\nAcme,6":                            lines("The amount of Acme is 5.", "The amount of Acme (entry 2) is 6."),
		"Vendor,IBAN,Fee\nAcme,DE89 3704,#REF!":                    "The IBAN of Acme is DE89 3704.",
		"Item,Price,Weight\n,$,kg\nBolt,5,2":                       lines("The price ($) of Bolt is 5.", "The weight (kg) of Bolt is 2."),
		",EU,,US,\nItem,Fee,Tax,Fee,Tax\nBolt,1,,,4":               lines("The EU fee of Bolt is 1.", "The US tax of Bolt is 4."),
		"Item,Due\nBolt,01/02/2027\nNut,25/11/2027":                lines("The due of Bolt is 2027-02-01.", "The due of Nut is 2027-11-25."),
		"Item,Due,Fee\nBolt,01/02/2027,1.250":                      lines("The due of Bolt is 01/02/2027.", "The fee of Bolt is 1.250."),
		"Item,Fee\n27\" screen,5":                                  `The fee of 27" screen is 5.`,
		"Renewal price,$500\nOwner,Dana":                           lines("Renewal price is $500.", "Owner is Dana."),
		"Item,Fee\nBolt,1\n\nVendor,Balance,Owner\nAcme,2,Dana":    lines("The fee of Bolt is 1.", "", "The balance of Acme is 2.", "The owner of Acme is Dana."),
		"Item,Fee\nRetail\nBolt,2\nWholesale\nBolt,1\nTax is due.": lines("# Retail", "", "The fee of Bolt in Retail is 2.", "", "# Wholesale", "", "The fee of Bolt in Wholesale is 1.", "", "Tax is due."),
	} {
		assert.Equal(t, want, read(t, "a.csv", data), data)
	}
}

func TestAnAmbiguousSheetIsRefused(t *testing.T) {
	assertRefused(
		t, "a.csv", "Item,Fee,Stock\nBolt,1,2\nNut,1,200,3\n", memory.Invalid,
		"Line 3 has 4 cells, and the header has 3",
	)
	assertRefused(t, "a.csv", "Item,Fee\n\"Bolt,1\nNut,2\n", memory.Invalid, "Line 2 opens a quotation mark")
	assertRefused(t, "a.csv", "Bolt,1,2\nNut,3,4\n", memory.Invalid, "no header row")
}

func TestAChangedCellReplacesThatValueAlone(t *testing.T) {
	const before = "Product,Unit price,Stock,Owner\nBlue widget,$12.50,140,Dana\nRed widget,$12.50,75,Lee\nGadget,$900,75,Dana\n"
	var facts []claims.Fact
	for _, claim := range claims.Extract(claims.Message{Text: read(t, "a.csv", before)}) {
		facts = append(facts, claims.Fact{ID: claim.Content, Content: claim.Content})
	}
	require.Len(t, facts, 9)

	changes := map[string]claims.Match{}
	for _, claim := range claims.Extract(claims.Message{Text: read(t, "a.csv", strings.Replace(before, "$12.50,75", "$14,75", 1))}) {
		if match := claims.Reconcile(claim, facts); match.Relation != claims.Confirm {
			changes[claim.Content] = match
		}
	}
	assert.Equal(t, map[string]claims.Match{
		"The unit price of Red widget is $14.": {
			Relation: claims.Supersede,
			Facts:    []string{"The unit price of Red widget is $12.50."},
		},
	}, changes)
}
