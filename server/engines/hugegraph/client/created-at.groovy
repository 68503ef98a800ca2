graph.createTime()
