package campaign

// Section is a table in words, such as an analysis adds to the terminal and the report. Its figures are in a CSV file too.
type Section struct {
	Title string `json:"title"`
	// Note says how to read the table.
	Note    string     `json:"note,omitempty"`
	Columns []string   `json:"columns"`
	Rows    [][]string `json:"rows"`
	// File is the CSV file in the campaign's folder.
	File string `json:"file,omitempty"`
}
