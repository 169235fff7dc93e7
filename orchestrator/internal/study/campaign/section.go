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
	// Leads puts the section ahead of the comparison's own tables.
	Leads bool `json:"leads,omitempty"`
	// ReportOnly keeps it out of the terminal, which has shown as much already.
	ReportOnly bool `json:"report_only,omitempty"`
}
