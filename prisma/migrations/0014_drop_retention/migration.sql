CREATE INDEX "data_graphs_droppedAt_idx" ON "data_graphs"("droppedAt");
