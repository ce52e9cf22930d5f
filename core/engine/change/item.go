package change

// itemOf is what a notice adds to its task's label, so that those of different items can be told apart.
func (c *Change) itemOf(id int64) string {
	if run, err := c.Tx.Run(id); err == nil && run.ForItem() {
		return ": " + run.Item
	}
	return ""
}
