package s3cas.uima;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.uima.UimaContext;
import org.apache.uima.analysis_component.CasAnnotator_ImplBase;
import org.apache.uima.analysis_engine.AnalysisEngineProcessException;
import org.apache.uima.cas.CAS;
import org.apache.uima.cas.Type;
import org.apache.uima.cas.TypeSystem;
import org.apache.uima.cas.impl.XmiCasDeserializer;
import org.apache.uima.jcas.cas.TOP;
import org.apache.uima.resource.ResourceInitializationException;
import org.apache.uima.util.CasCopier;
import org.apache.uima.util.CasCreationUtils;
import org.xml.sax.SAXException;

/**
 * Runs the pipeline of an {@code s3cas serve} on the CAS.
 *
 * <p>The reply is read into a CAS of its own and the results are copied from there. Other
 * components' annotations thus stay the very objects they were, and a failure changes nothing.
 */
public class S3casAnnotator extends CasAnnotator_ImplBase {
  private static final String CTAKES = "org.apache.ctakes.typesystem.type.";
  private static final String CTAKES_MENTION = CTAKES + "textsem.IdentifiedAnnotation";
  private static final List<String> CTAKES_SEGMENTATION =
      List.of(
          CTAKES + "textspan.Segment", CTAKES + "textspan.Sentence", CTAKES + "syntax.BaseToken");

  private Service service;
  private boolean ctakes;
  private String typeSystemXml;
  private CAS reply;

  @Override
  public void initialize(UimaContext context) throws ResourceInitializationException {
    super.initialize(context);
    try {
      String types = setting("Types", "s3cas");
      ctakes = types.equalsIgnoreCase("ctakes");
      if (!ctakes && !types.equalsIgnoreCase("s3cas")) {
        throw new IllegalArgumentException("Types must be s3cas or ctakes, not " + types);
      }
      service =
          new Service(
              setting("Url", "http://127.0.0.1:8533"),
              setting("Token", System.getenv("S3CAS_TOKEN")),
              Duration.ofSeconds(Long.parseLong(setting("TimeoutSeconds", "120"))));
      service.checkHealth();
    } catch (IOException | IllegalArgumentException error) {
      throw new ResourceInitializationException(error);
    }
  }

  @Override
  public void typeSystemInit(TypeSystem types) throws AnalysisEngineProcessException {
    String needed = ctakes ? CTAKES_MENTION : "s3cas.type.Mapping";
    if (types.getType(needed) == null) {
      throw new AnalysisEngineProcessException(
          new IllegalStateException("the pipeline's type system lacks " + needed));
    }
    try {
      typeSystemXml = Xml.of(types);
      reply = CasCreationUtils.createCas(types, null, null, null);
    } catch (IOException | SAXException | ResourceInitializationException error) {
      throw new AnalysisEngineProcessException(error);
    }
  }

  @Override
  public void process(CAS cas) throws AnalysisEngineProcessException {
    if (cas.getDocumentText() == null) {
      return;
    }
    String view = cas.getViewName();
    try {
      byte[] xmi = service.annotate(Xml.of(cas), typeSystemXml, view, ctakes ? "ctakes" : "xmi");
      // Lenient, since the service may have plug-ins whose types this pipeline does not declare.
      XmiCasDeserializer.deserialize(new ByteArrayInputStream(xmi), reply, true);
      if (ctakes) {
        addCtakesResults(cas);
      } else {
        replaceOwnResults(reply.getView(view), cas);
      }
    } catch (IOException | SAXException error) {
      throw new AnalysisEngineProcessException(error);
    } finally {
      reply.reset();
    }
  }

  /** The reply holds the earlier s3cas annotations that the run kept, reviewed ones among them. */
  private static void replaceOwnResults(CAS source, CAS cas) {
    own(cas).forEach(cas::removeFsFromIndexes);
    copy(own(source), source, cas);
  }

  /** A second set of tokens or sentences would mislead cTAKES's annotators. */
  private void addCtakesResults(CAS cas) {
    List<TOP> results = indexed(reply, CTAKES_MENTION);
    for (String type : CTAKES_SEGMENTATION) {
      if (indexed(cas, type).isEmpty()) {
        results.addAll(indexed(reply, type));
      }
    }
    copy(results, reply, cas);
  }

  private static void copy(List<TOP> structures, CAS source, CAS cas) {
    CasCopier copier = new CasCopier(source, cas);
    for (TOP structure : structures) {
      cas.addFsToIndexes(copier.copyFs(structure));
    }
  }

  private static List<TOP> own(CAS cas) {
    List<TOP> found = indexed(cas, CAS.TYPE_NAME_TOP);
    found.removeIf(structure -> !structure.getType().getName().startsWith("s3cas.type."));
    return found;
  }

  private static List<TOP> indexed(CAS cas, String typeName) {
    Type type = cas.getTypeSystem().getType(typeName);
    return new ArrayList<>(cas.getIndexedFSs(type));
  }

  private String setting(String name, String otherwise) {
    Object value = getContext().getConfigParameterValue(name);
    return value == null ? otherwise : value.toString();
  }
}
