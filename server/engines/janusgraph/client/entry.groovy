// Ends every script. Values travel as JSON both ways, so they are never code, and any serializer can carry them.
groovy.json.JsonOutput.toJson(answer(new groovy.json.JsonSlurperClassic().parseText(graphwardenInput)[0]))
