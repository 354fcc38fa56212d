// Runs virtual robots of the package vda-5050-lib until standard input closes, and prints each action.
//
//     node robots.js mqtt://127.0.0.1:1883 '[{"manufacturer": ..., "serialNumber": ..., "version": ..., "adapter": {...}}]'
//
// `adapter` has the options of its VirtualAgvAdapter.
const { AgvController, VirtualAgvAdapter } = require("vda-5050-lib");

class RidingAdapter extends VirtualAgvAdapter {
  executeAction(context) {
    const { serialNumber } = this.controller.agvId;
    console.log(JSON.stringify({ serialNumber, ...context.action, position: this.vehicleState.position }));
    super.executeAction(context);
  }

  // The package's robots stay on their first map, whereas a real one changes maps in a lift.
  traverseEdge(context) {
    const edgeTraversed = () => {
      this.vehicleState.position.mapId = context.endNode.nodePosition.mapId;
      const { lastNodeId, ...position } = this.vehicleState.position;
      this.controller.updateAgvPositionVelocity(position);
      context.edgeTraversed();
    };
    super.traverseEdge({ ...context, edgeTraversed });
  }
}

// The package still wants the ends of each edge, which version 3 no longer sends.
class Version3Controller extends AgvController {
  _processOrder(order) {
    order.edges.forEach((edge, index) => {
      Object.assign(edge, { startNodeId: order.nodes[index].nodeId, endNodeId: order.nodes[index + 1].nodeId });
    });
    super._processOrder(order);
  }
}

async function start(brokerUrl, { manufacturer, serialNumber, version, adapter }) {
  const [Controller, interfaceName] = version === "3.0.0" ? [Version3Controller, "vda5050"] : [AgvController, "uagv"];
  const client = {
    interfaceName,
    vdaVersion: version,
    transport: { brokerUrl, reconnectPeriod: 200 },
    topicObjectValidation: { inbound: true, outbound: false },
  };
  const controller = { agvAdapterType: RidingAdapter, publishVisualizationInterval: 0 };
  await new Controller({ manufacturer, serialNumber }, client, controller, adapter).start();
}

const [brokerUrl, robots] = process.argv.slice(2);
Promise.all(JSON.parse(robots).map((robot) => start(brokerUrl, robot)));
process.stdin.on("end", () => process.exit()).resume();
