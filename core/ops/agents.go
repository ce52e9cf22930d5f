package ops

// AppAgents is the part of AppDoctor that a form needs, which does not grow with the home.
var AppAgents = define[None, Diagnosis]("app.agents", "Check only the agents and the sandbox, which is quicker than app.doctor.")
