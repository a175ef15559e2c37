/** All that servers and clients inherit: JAVA_TOOL_OPTIONS, PGOPTIONS or a proxy setting would change what is tested. */
export const inheritedEnv = () => ({ PATH: process.env.PATH, LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH });
