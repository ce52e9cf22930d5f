// The built-in agents, as their adapters describe them.
import { adapters } from "./generated";

const adapterOf = (agent?: string) => adapters.find(({ name }) => name === agent);

/** In order of preference. */
export const builtInAgents = adapters.map(({ name }) => name);

export const agentName = (agent: string) => adapterOf(agent)?.title ?? agent;

export const signInCommand = (agent?: string) => adapterOf(agent)?.signIn;
