package task

// Denial is something that an agent tried and was refused.
type Denial struct {
	Tool   string `json:"tool"`
	Detail string `json:"detail,omitempty"`
	// Allow is what would permit exactly this: an entry for the allow field, or
	// "network". It is empty where nothing narrow would do.
	Allow string `json:"allow,omitempty"`
}

// AllowNetwork is the Denial.Allow of an attempt to reach the network.
const AllowNetwork = "network"
